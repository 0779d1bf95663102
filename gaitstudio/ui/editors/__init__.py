"""The dope sheet and the graph, put together with their channel tree, toolbar and actions."""

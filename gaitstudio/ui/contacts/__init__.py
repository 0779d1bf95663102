"""The contact plots, the Contacts panel and the batch dialog."""

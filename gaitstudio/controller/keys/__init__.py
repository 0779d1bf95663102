"""What the dope sheet, the graph editor and the Key panel do, without their widgets."""

"""Stand-ins and drivers that tests share."""

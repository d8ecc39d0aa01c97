"""From many holes to what is handed to the chief geologist."""

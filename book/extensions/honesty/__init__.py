"""Whether the report of `subsetlab select` holds on fresh rows."""

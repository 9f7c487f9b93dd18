"""The formula on the chosen columns, and what it takes to score it on other rows."""

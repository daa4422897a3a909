"""A run as people look at it: the outline and layout behind the web page, and the HTML reports."""

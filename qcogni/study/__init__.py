"""An analyst's choices and everything that follows from them, for the pages and the command line."""

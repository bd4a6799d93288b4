"""Tables for a terminal, a page or a spreadsheet, and the progress bar."""

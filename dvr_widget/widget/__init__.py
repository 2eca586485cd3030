"""The notebook widget. Its front end is built from js/ into static/."""

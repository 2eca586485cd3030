"""Other programs' lenses as .zmx bytes. What a conversion drops is written into the file as a note."""

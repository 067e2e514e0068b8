"""An app's folder of translations, read as its platform would, with nothing passed over."""

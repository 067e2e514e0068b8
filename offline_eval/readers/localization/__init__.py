"""Read the files in which localization teams keep translations."""

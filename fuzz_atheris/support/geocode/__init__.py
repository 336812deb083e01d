"""Models of Open Location Codes and H3 indexes, and the points to try them on."""

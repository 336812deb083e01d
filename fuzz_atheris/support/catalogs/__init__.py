"""gettext catalogues: entries made at random, and PO and MO files as the GNU gettext manual defines them."""

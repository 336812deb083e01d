"""One model of CLDR for Babel and ftllexengine. It uses Babel's locale data, and not its algorithms."""

# saved on Windows
open = Monday
    to Friday

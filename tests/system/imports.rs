//! Merchants' files, through the command line and the admin API.

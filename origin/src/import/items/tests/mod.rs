mod plain;

use super::*;

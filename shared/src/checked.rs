//! Macros for values that are checked once, when they are parsed, and cannot be wrong afterwards.

/// A string that passed `$check`, described to OpenAPI by the `$schema` object.
macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $check:expr, $schema:tt) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = $crate::input::Invalid;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let check: fn(&str) -> Result<(), String> = $check;
                check(&text).map_err($crate::input::Invalid)?;
                Ok(Self(text))
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::input::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.to_owned().try_into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        $crate::checked::inline_schema!($name, $schema);
    };
}

/// A whole number from `$min` to `$max`.
macro_rules! checked_number {
    ($(#[$doc:meta])* $name:ident($int:ty), $min:expr, $max:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name($int);

        impl $name {
            pub const MIN: Self = Self($min);
            pub const MAX: Self = Self($max);

            pub const fn get(self) -> $int {
                self.0
            }

            fn out_of_range(found: impl std::fmt::Display) -> $crate::input::Invalid {
                let range = format!("from {} to {}", $min, $max);
                $crate::input::Invalid(format!("must be a whole number {range}, not {found}"))
            }
        }

        impl TryFrom<$int> for $name {
            type Error = $crate::input::Invalid;

            fn try_from(number: $int) -> Result<Self, Self::Error> {
                if ($min..=$max).contains(&number) {
                    Ok(Self(number))
                } else {
                    Err(Self::out_of_range(number))
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::input::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text.parse::<$int>() {
                    Ok(number) => number.try_into(),
                    Err(_) => Err(Self::out_of_range(format_args!("{text:?}"))),
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let range = $crate::checked::WholeNumber { min: $min as u64, max: $max as u64 };
                let number = input.deserialize_u64(range)?;
                Ok(Self(number as $int))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        $crate::checked::inline_schema!($name, {
            "type": "integer", "minimum": $min, "maximum": $max
        });
    };
}

macro_rules! inline_schema {
    ($name:ident, $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(crate) use {checked_number, checked_string, inline_schema};

/// Reads a number in a range, and words every refusal by that range instead of by a Rust type.
pub(crate) struct WholeNumber {
    pub min: u64,
    pub max: u64,
}

impl serde::de::Visitor<'_> for WholeNumber {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a whole number from {} to {}", self.min, self.max)
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<u64, E> {
        if (self.min..=self.max).contains(&number) {
            Ok(number)
        } else {
            Err(E::invalid_value(
                serde::de::Unexpected::Unsigned(number),
                &self,
            ))
        }
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<u64, E> {
        match u64::try_from(number) {
            Ok(number) => self.visit_u64(number),
            Err(_) => Err(E::invalid_value(
                serde::de::Unexpected::Signed(number),
                &self,
            )),
        }
    }
}

pub(crate) fn bytes_within(text: &str, max: usize) -> Result<(), String> {
    if (1..=max).contains(&text.len()) {
        Ok(())
    } else {
        Err(format!("must be 1 to {max} bytes long, not {}", text.len()))
    }
}

/// Text that people type and read back: not blank, and on one line.
pub(crate) fn one_line_within(text: &str, max_bytes: usize) -> Result<(), String> {
    if text.trim().is_empty() {
        return Err("must not be blank".into());
    }
    bytes_within(text, max_bytes).and(no_controls(text, &[]))
}

pub(crate) fn chars_within(text: &str, max: usize) -> Result<(), String> {
    match text.chars().count() {
        count if count <= max => Ok(()),
        count => Err(format!(
            "must be at most {max} characters long, not {count}"
        )),
    }
}

pub(crate) fn no_controls(text: &str, allowed: &[char]) -> Result<(), String> {
    match text
        .chars()
        .find(|c| c.is_control() && !allowed.contains(c))
    {
        None => Ok(()),
        Some(control) => Err(format!("must not hold the control character {control:?}")),
    }
}

/// The JSON Schema form of [`no_controls`] with nothing allowed.
pub(crate) const NO_CONTROLS_PATTERN: &str = r"^[^\u0000-\u001f\u007f-\u009f]*$";

//! Reads what a route takes and answers off its handler's signature, so that the document cannot
//! drift from the code.

use axum::{extract::State, response::NoContent};
use doorbuster_shared::ids::IdempotencyKey;
use schemars::JsonSchema;

use crate::error::Result;
use crate::http::answer::{Created, PrometheusText, Reply};
use crate::http::extract::{Idempotent, Json, MayBeIdempotent, NoBody, Path, Query};
use crate::http::openapi::Operation;

/// A type that a handler may take or return.
pub trait Described {
    /// Adds what the type says about the route, which by default is nothing.
    fn describe(operation: Operation) -> Operation {
        operation
    }
}

/// An async function whose arguments and result are all [`Described`].
pub trait Signature<Arguments> {
    fn describe(operation: Operation) -> Operation;
}

macro_rules! signature {
    ($($argument:ident),*) => {
        impl<F, Answer, $($argument: Described),*> Signature<($($argument,)*)> for F
        where
            F: FnOnce($($argument),*) -> Answer,
            Answer: Future<Output: Described>,
        {
            fn describe(operation: Operation) -> Operation {
                $(let operation = $argument::describe(operation);)*
                Answer::Output::describe(operation)
            }
        }
    };
}

signature!();
signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);

impl<T> Described for State<T> {}
impl Described for NoBody {}
/// The path names its own parameters.
impl<T> Described for Path<T> {}

impl<T: JsonSchema> Described for Query<T> {
    fn describe(operation: Operation) -> Operation {
        operation.query::<T>()
    }
}

impl<T: JsonSchema> Described for Json<T> {
    fn describe(operation: Operation) -> Operation {
        operation.body::<T>()
    }
}

impl<T: JsonSchema> Described for Idempotent<T> {
    fn describe(operation: Operation) -> Operation {
        operation
            .header::<IdempotencyKey>("Idempotency-Key")
            .body::<T>()
    }
}

impl<T: JsonSchema> Described for MayBeIdempotent<T> {
    fn describe(operation: Operation) -> Operation {
        operation
            .optional_header::<IdempotencyKey>("Idempotency-Key")
            .body::<T>()
    }
}

impl<T: Described> Described for Result<T> {
    fn describe(operation: Operation) -> Operation {
        T::describe(operation)
    }
}

impl<T: JsonSchema> Described for Reply<T> {
    fn describe(operation: Operation) -> Operation {
        operation.answers::<T>(200)
    }
}

impl<T: JsonSchema> Described for Created<T> {
    fn describe(operation: Operation) -> Operation {
        operation.answers::<T>(201)
    }
}

impl Described for NoContent {
    fn describe(operation: Operation) -> Operation {
        operation.answers_nothing(204)
    }
}

impl Described for PrometheusText {
    fn describe(operation: Operation) -> Operation {
        operation.answers_text(&["text/plain"])
    }
}

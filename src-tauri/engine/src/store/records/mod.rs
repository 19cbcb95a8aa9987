//! The JSON in the database has shapes of its own, declared in [`shapes`]. The serde attributes of
//! the model and the views have no say in them.
//!
//! Each record lists every field and variant of the type that it stores. A change to that type
//! therefore stops the build here, and whoever makes it must decide what is written.

mod shapes;

use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{
    EndpointId, InputId, Json, KeeperId, Millis, PolicyId, RuleId, RunId, SavedCallId, ServerId,
    SessionId, TaskId, Timestamp,
};

/// A type that has a stored shape.
pub trait Record: Sized {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error>;
    fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error>;
}

/// A value in its stored shape, as a query's parameter or a row's column.
pub struct Stored<T>(pub T);

impl<T: Record> Serialize for Stored<&T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Record::serialize(self.0, to)
    }
}

impl<'de, T: Record> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Record::deserialize(from).map(Self)
    }
}

impl<T: Record> ToSql for Stored<&T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(self);
        text.map(Into::into).map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
    }
}

impl<T: Record> FromSql for Stored<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map_err(FromSqlError::other)
    }
}

/// Stores a type as a plainer one: `Type: |value| what is written, |read| the value again`.
macro_rules! stored_as {
    ($(<$($item:ident)?> $type:ty: |$value:ident| $write:expr, |$read:ident: $plain:ty| $restore:expr;)*) => {$(
        impl$(<$item: Record>)? Record for $type {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                Serialize::serialize(&$write, to)
            }

            fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                <$plain as Deserialize>::deserialize(from).map(|$read| $restore)
            }
        }
    )*};
}

macro_rules! plain {
    ($($type:ty),*) => { stored_as! { $(<> $type: |it| it, |it: Self| it;)* } };
}

macro_rules! wrapped {
    ($plain:ty: $($type:ty),*) => { stored_as! { $(<> $type: |it| it.0, |it: $plain| Self(it);)* } };
}

plain!(bool, u16, u32, u64, i32, i64, f64, String, PathBuf, Arc<str>);
wrapped!(String: EndpointId, InputId, PolicyId, RuleId, RunId, SavedCallId, ServerId, SessionId, TaskId);
wrapped!(Arc<str>: KeeperId);
wrapped!(i64: Timestamp);
wrapped!(u64: Millis);

stored_as! {
    <> Json: |it| it.as_str(), |text: String| Self::from_stored(text);
    <T> Arc<T>: |it| Stored(&**it), |it: Stored<T>| Arc::new(it.0);
    <T> Option<T>: |it| it.as_ref().map(Stored), |it: Option<Stored<T>>| it.map(|it| it.0);
    <T> Vec<T>:
        |all| all.iter().map(Stored).collect::<Vec<_>>(),
        |all: Vec<Stored<T>>| all.into_iter().map(|it| it.0).collect();
}

/// Declares the stored shapes of types, through serde's derive for remote types. Fields are named in
/// camel case, and each is stored in the shape of its own type.
macro_rules! records {
    () => {};
    (
        struct $name:ident { $($(#[$on_field:meta])* $field:ident: $type:ty),* $(,)? }
        $($rest:tt)*
    ) => {
        records!(@derive $name
            #[serde(rename_all = "camelCase")]
            struct Shape { $($(#[$on_field])* #[serde(with = "Record")] $field: $type),* }
        );
        records!($($rest)*);
    };
    (
        #[$on_enum:meta]
        enum $name:ident {$(
            $variant:ident
            $(($only:ty))?
            $({ $($(#[$on_field:meta])* $field:ident: $type:ty),* $(,)? })?
        ),* $(,)?}
        $($rest:tt)*
    ) => {
        records!(@derive $name
            #[$on_enum]
            #[serde(rename_all_fields = "camelCase")]
            enum Shape {$(
                $variant
                $((#[serde(with = "Record")] $only))?
                $({ $($(#[$on_field])* #[serde(with = "Record")] $field: $type),* })?
            ),*}
        );
        records!($($rest)*);
    };
    (@derive $name:ident $($shape:tt)*) => {
        const _: () = {
            type Model = $name;

            #[derive(Serialize, Deserialize)]
            #[serde(remote = "Model")]
            $($shape)*

            impl Record for Model {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    Shape::serialize(self, to)
                }

                fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Shape::deserialize(from)
                }
            }
        };
    };
}

use {records, stored_as};

//! A value that stays as bytes until it is first read.

use std::{borrow::Cow, fmt, ops::Deref, sync::OnceLock};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// A task reaches few of an application's methods, and unpacking them all would take a tenth of a warm run.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T> {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    #[serde(skip)]
    value: OnceLock<Box<T>>,
}

impl<T: Serialize> From<T> for Packed<T> {
    fn from(value: T) -> Self {
        let bytes = postcard::to_vec(&value).expect("facts have no sequence of unknown length");
        Self {
            bytes: bytes.into(),
            value: OnceLock::new(),
        }
    }
}

impl<T: DeserializeOwned> Packed<T> {
    /// The value for one reading, after which it takes no memory.
    pub fn read_once(&self) -> Cow<'_, T>
    where
        T: Clone,
    {
        match self.value.get() {
            Some(value) => Cow::Borrowed(value),
            None => Cow::Owned(self.unpack()),
        }
    }

    fn unpack(&self) -> T {
        postcard::from_bytes(&self.bytes).expect("this build wrote these bytes")
    }
}

impl<T: DeserializeOwned> Deref for Packed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new(self.unpack()))
    }
}

impl<T: DeserializeOwned + fmt::Debug> fmt::Debug for Packed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

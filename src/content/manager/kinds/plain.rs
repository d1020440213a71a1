//! Any file as bytes or as text, and the values of XNB files.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::plain_asset;
use crate::content::xnb::{Xnb, XnbValue};

/// An asset with the raw bytes of any file. Its name must include the extension. Clones share the bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Bytes(Arc<Vec<u8>>);

/// An asset with the text of any UTF-8 file, without the byte-order mark. Its name may omit `.txt`. Clones share
/// the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text(Arc<String>);

plain_asset! {
    [T: XnbValue] T, &["xnb"], |file| file.xnb()?.asset().get();
    [] Xnb, &["xnb"], |file| file.xnb();
    [] Bytes, &[], |file| file.bytes().map(Arc::new).map(Self);
    [] Text, &["txt"], |file| file.text().map(Arc::new).map(Self);
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bytes({} bytes)", self.len())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

//! The type-erased objects that readers return, and their conversion to Rust types.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use crate::error::{Result, error};
use crate::fallible::try_collect;

/// A type-erased object from an XNB file, or null. Clones share the object.
#[derive(Clone, Default)]
pub struct XnbObject(Option<(Arc<dyn Any + Send + Sync>, &'static str)>);

/// A Rust type that an [`XnbObject`] can be converted to.
///
/// It is implemented for the [primitives](super::XnbPrimitive), for texture and sound data, and for `Vec`,
/// `HashMap` and `Option` of any such type. Lists and arrays both become a `Vec`, an enum becomes an `i32`, and
/// only an `Option` accepts null. MonoGame's `array[i, j]` becomes `array[i][j]` in a `Vec` of `Vec`s.
///
/// For a type that [a game's own reader](super::XnbReaders) returns, an empty `impl` is enough.
pub trait XnbValue: Clone + Send + Sync + 'static {
    /// Converts an object to this type. [`XnbObject::get`] calls it.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the object is of another type.
    fn from_object(object: &XnbObject) -> Result<Self> {
        object.as_ref().cloned()
    }
}

/// An external reference in an XNB file: another asset's name, relative to the file's folder and without an
/// extension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct XnbReference(pub(in crate::content) String);

impl XnbReference {
    /// Returns the name to pass to [`Content::load`](crate::content::Content::load), given the name of the asset
    /// that contains the reference.
    pub fn name_from(&self, owner: &str) -> String {
        let folder = owner.rfind(['/', '\\']).map_or("", |slash| &owner[..=slash]);
        format!("{folder}{}", self.0)
    }
}

pub(super) type Pairs = Vec<(XnbObject, XnbObject)>;

impl XnbObject {
    pub(super) fn new<T: Send + Sync + 'static>(value: T) -> Self {
        Self(Some((Arc::new(value), type_name::<T>())))
    }

    /// Whether the object is null.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    /// Returns a copy of the object as a `T`.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the object is of another type. The message names both types.
    pub fn get<T: XnbValue>(&self) -> Result<T> {
        T::from_object(self)
    }

    pub(in crate::content) fn is<T: 'static>(&self) -> bool {
        self.0.as_ref().is_some_and(|(value, _)| value.is::<T>())
    }

    pub(in crate::content) fn as_ref<T: 'static>(&self) -> Result<&T> {
        self.0.as_ref().and_then(|(value, _)| value.downcast_ref()).ok_or_else(|| {
            error!(Content, "it contains {}, not {}", self.name(), short(type_name::<T>()))
        })
    }

    fn name(&self) -> String {
        self.0.as_ref().map_or("null".into(), |(_, name)| short(name))
    }
}

/// A type's name without its modules. Internal data types get the names that a game knows.
fn short(name: &str) -> String {
    let parts = name.split_inclusive(['<', '(', ' ']);
    let name: String = parts.map(|part| part.rsplit("::").next().unwrap_or(part)).collect();
    match &*name {
        "TextureData" => "a texture".into(),
        "FontData" => "a SpriteFont".into(),
        "ModelFile" => "a model".into(),
        "SoundData" => "a SoundEffect".into(),
        "CompiledEffectData" => "a CompiledEffect".into(),
        "SongFile" => "a Song".into(),
        "Vec<XnbObject>" => "a list".into(),
        "Vec<(XnbObject, XnbObject)>" => "a dictionary".into(),
        _ => name,
    }
}

impl fmt::Debug for XnbObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "XnbObject({})", self.name())
    }
}

impl XnbValue for XnbReference {}

impl XnbValue for XnbObject {
    fn from_object(object: &XnbObject) -> Result<Self> {
        Ok(object.clone())
    }
}

impl<T: XnbValue> XnbValue for Option<T> {
    fn from_object(object: &XnbObject) -> Result<Self> {
        (!object.is_null()).then(|| object.get()).transpose()
    }
}

/// A list of primitives is stored as its `Vec`, and any other as objects.
impl<T: XnbValue> XnbValue for Vec<T> {
    fn from_object(object: &XnbObject) -> Result<Self> {
        match object.as_ref::<Vec<XnbObject>>() {
            Ok(items) => try_collect(items.iter().map(XnbObject::get)),
            Err(_) => object.as_ref().cloned(),
        }
    }
}

impl<K: XnbValue + Eq + Hash, V: XnbValue> XnbValue for HashMap<K, V> {
    fn from_object(object: &XnbObject) -> Result<Self> {
        object
            .as_ref::<Pairs>()?
            .iter()
            .map(|(key, value)| Ok((key.get()?, value.get()?)))
            .collect()
    }
}

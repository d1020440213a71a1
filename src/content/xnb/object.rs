//! What readers give, and how it becomes a Rust type.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use crate::error::{Result, error};
use crate::fallible::try_collect;

/// An object of any type from an XNB file, or null. Clones share it.
#[derive(Clone, Default)]
pub struct XnbObject(Option<(Arc<dyn Any + Send + Sync>, &'static str)>);

/// A type that an object of an XNB file can be taken as. It is implemented for the
/// [primitives](super::XnbPrimitive), for textures and sounds as data, and for `Vec`, `HashMap` and
/// `Option` of any such type. A list and an array are both a `Vec`, an enum is an `i32`, and only an
/// `Option` takes null. MonoGame's `array[i, j]` is `array[i][j]` of a `Vec` of `Vec`s.
///
/// For a type that [a game's own reader](super::XnbReaders) gives, the implementation is empty.
pub trait XnbValue: Clone + Send + Sync + 'static {
    /// What [`XnbObject::get`] calls.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if the object is of another type.
    fn from_object(object: &XnbObject) -> Result<Self> {
        object.as_ref().cloned()
    }
}

/// The name of another asset, as a file gives it: from the file's own folder, and with no extension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct XnbReference(pub(in crate::content) String);

impl XnbReference {
    /// Its name for [`Content::load`](crate::content::Content::load), given the name of the asset that
    /// has it.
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

    /// Whether there is no object.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    /// A copy of it as a Rust type.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content), with both types, if it is of another.
    pub fn get<T: XnbValue>(&self) -> Result<T> {
        T::from_object(self)
    }

    pub(in crate::content) fn is<T: 'static>(&self) -> bool {
        self.0.as_ref().is_some_and(|(value, _)| value.is::<T>())
    }

    pub(in crate::content) fn as_ref<T: 'static>(&self) -> Result<&T> {
        self.0.as_ref().and_then(|(value, _)| value.downcast_ref()).ok_or_else(|| {
            error!(Content, "it holds {}, and not {}", self.name(), short(type_name::<T>()))
        })
    }

    fn name(&self) -> String {
        self.0.as_ref().map_or("null".into(), |(_, name)| short(name))
    }
}

/// A type's name without its modules. Our own stand-ins get the names that a game knows.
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

/// A list of primitives is kept as its `Vec`, and any other as objects.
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

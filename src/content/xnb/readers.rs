//! Finds the reader for each name in a file's table.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::input::XnbInput;
use super::names::TypeName;
use super::object::{Pairs, XnbObject, XnbValue};
use super::primitives::Primitive;
use super::{effect, font, model, multi_array, sound, texture, vertices};
use crate::content::texture::TextureShape;
use crate::error::{Error, Result, bail, error};
use crate::math::BoundingFrustum;
use crate::unwind::catch_panic;

type Read = dyn Fn(&mut XnbInput<'_>) -> Result<XnbObject> + Send + Sync;

/// A registry of readers for a game's own XNB types, in place of its `ContentTypeReader`s.
///
/// ```
/// use cna_llgl::content::{XnbReaders, XnbValue};
/// use cna_llgl::glam::Vec2;
///
/// #[derive(Clone)]
/// struct Level {
///     title: String,
///     start: Vec2,
///     tiles: Vec<i32>,
/// }
///
/// impl XnbValue for Level {}
///
/// let mut readers = XnbReaders::new();
/// readers.add("MyGame.Level", |input| {
///     Ok(Level { title: input.object()?, start: input.read()?, tiles: input.object()? })
/// });
/// ```
#[derive(Clone, Default)]
#[doc(alias("ContentTypeReader", "ContentTypeReaderManager"))]
pub struct XnbReaders {
    /// Each reader, and whether it reads a struct.
    own: HashMap<String, (Arc<Read>, bool)>,
}

#[derive(Clone)]
pub(super) enum Reader {
    Primitive(Primitive),
    BuiltIn(fn(&mut XnbInput<'_>) -> Result<XnbObject>),
    Own(Arc<Read>),
    /// A reference-type item, which is prefixed with its own reader's index.
    Any,
    Nullable(Box<Self>),
    List(Box<Self>),
    MultiArray(Box<Self>),
    Dictionary(Box<[Self; 2]>),
    /// An unknown reader. It is an error only when used, since a file may list a reader that it never uses.
    Missing(String),
}

impl XnbReaders {
    /// Creates a registry with only the built-in readers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces the reader for a class.
    ///
    /// `name` includes the namespace but not the assembly. It is the `ContentTypeReader`'s name, or the class's
    /// name if XNA serialised the object by reflection. Reflection writes the base class's members first, and a
    /// class's properties before its fields.
    pub fn add<T: XnbValue>(
        &mut self,
        name: &str,
        read: impl Fn(&mut XnbInput<'_>) -> anyhow::Result<T> + Send + Sync + 'static,
    ) {
        self.insert(name, false, read);
    }

    /// Adds or replaces the reader for a struct, or for an enum whose underlying type is not `i32`.
    ///
    /// Collections store value types without a reader's index, so `name` is the name of the type itself.
    pub fn add_struct<T: XnbValue>(
        &mut self,
        name: &str,
        read: impl Fn(&mut XnbInput<'_>) -> anyhow::Result<T> + Send + Sync + 'static,
    ) {
        self.insert(name, true, read);
    }

    fn insert<T: XnbValue>(
        &mut self,
        name: &str,
        is_struct: bool,
        read: impl Fn(&mut XnbInput<'_>) -> anyhow::Result<T> + Send + Sync + 'static,
    ) {
        let subject = format!("the reader of {name}");
        let read = move |input: &mut XnbInput<'_>| {
            let ours = |e: anyhow::Error| e.downcast().unwrap_or_else(|e| error!(Content, "{e:#}"));
            let value = catch_panic("it panicked", || read(input).map_err(ours));
            value.map(XnbObject::new).map_err(|e: Error| e.about(&subject))
        };
        self.own.insert(name.to_owned(), (Arc::new(read), is_struct));
    }

    /// Merges two registries. `self` wins where both have a name.
    pub(in crate::content) fn or(&self, later: &Self) -> Self {
        Self { own: later.own.clone().into_iter().chain(self.own.clone()).collect() }
    }

    pub(super) fn find_all<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<Reader>> {
        let names: Vec<TypeName<'_>> = names.map(TypeName::parse).collect::<Result<_>>()?;
        let targets = |reader: &str| -> HashSet<&str> {
            let named = names.iter().filter(|name| name.built_in() == Some(reader));
            named.filter_map(|name| Some(name.arguments.first()?.base)).collect()
        };
        let (enums, reflected) = (targets("EnumReader`1"), targets("ReflectiveReader`1"));
        let table = Table { readers: self, enums, reflected };
        Ok(names.iter().map(|name| table.reader(name)).collect())
    }
}

struct Table<'a> {
    readers: &'a XnbReaders,
    enums: HashSet<&'a str>,
    reflected: HashSet<&'a str>,
}

impl Table<'_> {
    fn own(&self, name: &TypeName<'_>) -> Option<Reader> {
        self.readers.own.get(name.base).map(|(read, _)| Reader::Own(read.clone()))
    }

    fn reader(&self, name: &TypeName<'_>) -> Reader {
        let missing = |name: &TypeName<'_>| Reader::Missing(name.base.to_owned());
        let item = |name: &TypeName<'_>| Box::new(self.item(name));
        self.own(name).unwrap_or_else(|| match (name.built_in(), &name.arguments[..]) {
            (Some("ListReader`1" | "ArrayReader`1"), [of]) => Reader::List(item(of)),
            (Some("MultiArrayReader`1"), [of]) => Reader::MultiArray(item(of)),
            (Some("NullableReader`1"), [of]) => Reader::Nullable(item(of)),
            (Some("EnumReader`1"), [of]) => self.item(of),
            (Some("ReflectiveReader`1"), [of]) => self.own(of).unwrap_or_else(|| missing(of)),
            (Some("DictionaryReader`2"), [key, value]) => {
                Reader::Dictionary(Box::new([self.item(key), self.item(value)]))
            }
            (Some(reader), []) => {
                let target = reader.strip_suffix("Reader").unwrap_or_default();
                let primitive = Primitive::named(target).map(Reader::Primitive);
                primitive.or_else(|| built_in(target)).unwrap_or_else(|| missing(name))
            }
            _ => missing(name),
        })
    }

    /// The reader of an item in a collection, by the item's type.
    fn item(&self, of: &TypeName<'_>) -> Reader {
        match (self.readers.own.get(of.base), of.built_in(), &of.arguments[..]) {
            _ if of.is_array => Reader::Any,
            (Some((read, true)), ..) => Reader::Own(read.clone()),
            (_, Some("Nullable`1"), [inner]) => Reader::Nullable(Box::new(self.item(inner))),
            _ if self.enums.contains(of.base) => Reader::Primitive(Primitive::of::<i32>()),
            // Nothing in the file says whether this is a class.
            (None, None, _) if self.reflected.contains(of.base) => Reader::Missing(of.base.into()),
            (_, name, _) => name.and_then(Primitive::named).map_or(Reader::Any, Reader::Primitive),
        }
    }
}

fn built_in(target: &str) -> Option<Reader> {
    macro_rules! reading {
        ($read:expr) => {
            Reader::BuiltIn(|input| $read(input).map(XnbObject::new))
        };
    }
    Some(match target {
        "String" => reading!(XnbInput::read::<String>),
        "BoundingFrustum" => reading!(XnbInput::read::<BoundingFrustum>),
        "ExternalReference" => {
            Reader::BuiltIn(|input| Ok(input.reference()?.map(XnbObject::new).unwrap_or_default()))
        }
        "Texture2D" => reading!(|input| texture::read(input, TextureShape::Texture2D)),
        "TextureCube" => reading!(|input| texture::read(input, TextureShape::Cube)),
        "Texture3D" => reading!(|input| texture::read(input, TextureShape::Volume)),
        "Curve" => reading!(super::curve::read),
        "SpriteFont" => reading!(font::read),
        "SoundEffect" => reading!(sound::read_effect),
        "Song" => reading!(sound::read_song),
        "Model" => reading!(model::read),
        "VertexDeclaration" => reading!(vertices::read_declaration),
        "VertexBuffer" => reading!(vertices::read_buffer),
        "IndexBuffer" => reading!(vertices::read_indices),
        "BasicEffect" => reading!(effect::read_basic),
        "AlphaTestEffect" => reading!(effect::read_alpha_test),
        "DualTextureEffect" => reading!(effect::read_dual_texture),
        "EnvironmentMapEffect" => reading!(effect::read_environment_map),
        "SkinnedEffect" => reading!(effect::read_skinned),
        "EffectMaterial" => reading!(effect::read_material),
        "Effect" => reading!(effect::read_compiled),
        "Video" => Reader::BuiltIn(|_| {
            bail!(Unsupported, "this is a video (VideoReader), and video is not supported")
        }),
        _ => return None,
    })
}

impl Reader {
    pub fn read(&self, input: &mut XnbInput<'_>) -> Result<XnbObject> {
        match self {
            Self::Primitive(primitive) => (primitive.one)(input),
            Self::BuiltIn(read) => read(input),
            Self::Own(read) => read(input),
            Self::Any => input.any_object(),
            Self::Nullable(inner) if input.read()? => inner.read(input),
            Self::Nullable(_) => Ok(XnbObject::default()),
            Self::List(item) => match &**item {
                Self::Primitive(primitive) => (primitive.list)(input),
                item => input.counted(|input| item.read(input)).map(XnbObject::new),
            },
            Self::MultiArray(item) => match &**item {
                Self::Primitive(primitive) => (primitive.multi_array)(input),
                item => multi_array::read(input, |input, count| {
                    input.several(count, |input| item.read(input))
                }),
            },
            Self::Dictionary(pair) => input
                .counted(|input| Ok((pair[0].read(input)?, pair[1].read(input)?)))
                .map(XnbObject::new::<Pairs>),
            Self::Missing(name) => bail!(
                Unsupported,
                "there is no reader for {name}; write one, and add it to the XnbReaders under that name"
            ),
        }
    }
}

impl fmt::Debug for XnbReaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("XnbReaders").field(&self.own.keys()).finish()
    }
}

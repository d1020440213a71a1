//! `Asset`: the trait that built-in and user-defined asset types implement.

use std::fmt;
use std::marker::PhantomData;

use super::Content;
use super::file::AssetFile;
use super::job::Key;
use crate::error::{Result, error};
use crate::graphics::GraphicsDevice;

/// A type that [`Content`] can load.
///
/// Implement it for your own type to get caching, background loading and hot reload. These types are built in:
///
/// | Type | Files |
/// |---|---|
/// | `Texture2D` | XNB, DDS, PNG, JPEG, WebP, BMP, TGA, GIF and KTX2 |
/// | [`ImageData`](crate::model::ImageData) | The same as `Texture2D` |
/// | `TextureCube`, `Texture3D`, `TextureArray` | XNB and DDS |
/// | `SpriteFont` | XNB, BMFont, `.spritefont` and font textures |
/// | `Typeface` | TTF, OTF and TTC |
/// | [`XnaModel`](crate::content::XnaModel) | XNB |
/// | `Model`, `ModelData` | glTF, GLB and XNB |
/// | `Environment`, `Panorama` | Radiance HDR |
/// | `SoundEffect`, `Song` | XNB, WAV, Ogg Vorbis, MP3 and FLAC |
/// | `ShaderEffect` | `.frag`, with the `.vert` beside it if there is one |
/// | `ComputeEffect` | `.comp` |
/// | `CompiledEffect` | XNB, `.fxb` and MGFX |
/// | [`ShaderSource`](crate::content::ShaderSource) | `.glsl` |
/// | [`Text`](crate::content::Text), [`Bytes`](crate::content::Bytes) | Any |
/// | [`Xnb`](crate::content::Xnb), and any [`XnbValue`](crate::content::XnbValue) | XNB |
///
/// Loading has two steps. [`read`](Self::read) parses files into plain data, on any thread, and requests the
/// asset's dependencies. Once those are loaded, [`upload`](Self::upload) creates the asset on the game's thread.
/// The cache returns clones, so put large data in an `Rc`.
///
/// ```
/// use cna_llgl::anyhow::{Context, Result};
/// use cna_llgl::{content::*, *};
///
/// /// A file's first line names a texture, and the rest is the level's rows.
/// #[derive(Clone)]
/// struct Level { tiles: Texture2D, rows: std::rc::Rc<str> }
///
/// impl Asset for Level {
///     const EXTENSIONS: &[&str] = &["level"];
///     type Data = (Dependency<Texture2D>, String);
///
///     fn read(file: &mut AssetFile<'_>) -> Result<Self::Data> {
///         let text = file.text()?;
///         let (texture, rows) = text.split_once('\n').context("it has no rows")?;
///         Ok((file.request(texture.trim()), rows.to_owned()))
///     }
///
///     fn upload((tiles, rows): Self::Data, _: &mut GraphicsDevice, loaded: &mut Dependencies<'_>) -> Result<Self> {
///         Ok(Self { tiles: loaded.get(&tiles)?, rows: rows.into() })
///     }
/// }
/// ```
#[doc(alias("AssetLoader", "ContentImporter"))]
pub trait Asset: Clone + 'static {
    /// The file extensions that an asset name may omit, in lower case and without the dot.
    ///
    /// A file with any other extension also loads if its name is given in full.
    const EXTENSIONS: &[&str];

    /// The intermediate data that [`read`](Self::read) passes to [`upload`](Self::upload).
    type Data: Send + 'static;

    /// Reads and decodes the asset's files. It may run on any thread, and should do all the work that needs no
    /// device.
    ///
    /// # Errors
    ///
    /// An error or a panic fails the load, with the file's path prefixed to the message.
    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Self::Data>;

    /// Creates the asset from its data. It runs during a frame, so it should do little more than upload to the GPU.
    ///
    /// # Errors
    ///
    /// An error fails the load, with the file's path prefixed to the message.
    fn upload(
        data: Self::Data,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self>;

    /// Updates this asset in place during a hot reload, so that its clones see the new data.
    ///
    /// If it returns `false`, as it does by default, [`upload`](Self::upload) creates a new asset instead.
    ///
    /// # Errors
    ///
    /// An error fails the reload, and should leave the asset as it was.
    fn replace(
        &self,
        data: &Self::Data,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<bool> {
        let _ = (data, device, loaded);
        Ok(false)
    }
}

/// A handle to an asset that was [requested](AssetFile::request) as a dependency. Resolve it with
/// [`Dependencies::get`].
pub struct Dependency<T>(pub(super) Key, pub(super) PhantomData<fn() -> T>);

/// The loaded dependencies that [`Asset::read`] requested.
#[derive(Debug)]
pub struct Dependencies<'a>(pub(super) &'a mut Content);

impl Dependencies<'_> {
    /// Returns a clone of a dependency. It is the same cached asset that [`Content::load`] returns for that file.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if the handle is from another load, and its asset
    /// has been unloaded.
    pub fn get<T: Asset>(&self, dependency: &Dependency<T>) -> Result<T> {
        let key = &dependency.0;
        let asset = self.0.names.id(key).and_then(|id| self.0.cached(id));
        asset.ok_or_else(|| error!(InvalidOperation, "{:?} was not requested by this load", key.1))
    }
}

impl<T> Clone for Dependency<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> fmt::Debug for Dependency<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Dependency({:?})", self.0.1)
    }
}

//! `Asset`: what a kind of asset implements, be it the library's or a game's own.

use std::fmt;
use std::marker::PhantomData;

use super::Content;
use super::file::AssetFile;
use super::job::Key;
use crate::error::{Result, error};
use crate::graphics::GraphicsDevice;

/// What [`Content`] can load. Implement it for a kind of your own, and that is cached, loaded in the
/// background and reloaded as the others are.
///
/// | Type | Files |
/// |---|---|
/// | `Texture2D` | XNB, DDS, PNG, JPEG, WebP, BMP, TGA, GIF and KTX2 |
/// | [`ImageData`](crate::model::ImageData) | XNB, PNG, JPEG, WebP, BMP, TGA and GIF |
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
/// Loading has two steps. [`read`](Self::read) turns files into plain data, on any thread, and asks for the
/// assets that this one holds. Once those are loaded, [`upload`](Self::upload) makes the asset on the
/// game's thread. The cache hands out clones, so put large data in an `Rc`.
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
    /// The extensions that a name may leave out, in lower case and with no dot. A file with another one
    /// loads too, if its name is given in full.
    const EXTENSIONS: &[&str];

    /// What goes from `read` to `upload`.
    type Data: Send + 'static;

    /// Does all the work that needs no device.
    ///
    /// # Errors
    ///
    /// An error or a panic fails the load, with the file's path before its message.
    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Self::Data>;

    /// Makes the asset. It runs during a frame, so it should do little beyond uploading.
    ///
    /// # Errors
    ///
    /// An error fails the load, with the file's path before its message.
    fn upload(
        data: Self::Data,
        device: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self>;

    /// On a reload, puts the new data into this asset, so that its clones have it too. If it returns
    /// `false`, as it does by default, [`upload`](Self::upload) makes a new one.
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

/// An asset that another has [requested](AssetFile::request).
pub struct Dependency<T>(pub(super) Key, pub(super) PhantomData<fn() -> T>);

/// The assets that [`Asset::read`] has requested, now loaded.
#[derive(Debug)]
pub struct Dependencies<'a>(pub(super) &'a mut Content);

impl Dependencies<'_> {
    /// A clone of the asset, which the game gets too if it loads the same file.
    ///
    /// # Errors
    ///
    /// [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if it is left from another load, and has
    /// been unloaded.
    pub fn get<T: Asset>(&self, dependency: &Dependency<T>) -> Result<T> {
        let key = &dependency.0;
        let asset = self.0.names.id(key).and_then(|id| self.0.kept(id));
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

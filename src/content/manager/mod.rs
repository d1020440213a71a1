//! `Content`: the cache of assets.

mod asset;
mod background;
mod file;
mod job;
mod kinds;
mod listing;
mod loading;
mod locator;
mod lookup;
mod names;
mod reload;
mod workers;

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use asset::{Asset, Dependencies, Dependency};
pub use background::LoadProgress;
pub use file::AssetFile;
pub use kinds::{Bytes, ShaderSource, Text};

use self::background::Background;
use self::file::LoadContext;
use self::job::{Job, Key, Request};
use self::locator::Locator;
use self::lookup::Lookup;
use self::names::{AssetId, Name, Names};
use super::image::ImageOptions;
use super::pipeline::Substitutes;
use super::sources::ContentSource;
use super::texture::Formats;
use super::xnb::XnbReaders;
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::model::SharedTextures;
use crate::text::Typeface;

/// Loads and caches any [`Asset`] by name, like XNA's `ContentManager`.
///
/// It reads from a folder, a zip archive or another [`ContentSource`].
///
/// Asset names are case-insensitive, may use backslashes, and may omit the extension. Without an extension, an XNB
/// file takes priority over its source file. Neither a name nor a reference inside a file can lead outside the
/// root.
///
/// ```no_run
/// use cna_llgl::{content::Content, *};
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// let mut content = Content::beside_program("Content")?;
/// let hero: Texture2D = content.load(device, r"Sprites\Hero")?;
/// let font: SpriteFont = content.load(device, "Fonts/Hud")?;
/// let lines: Vec<String> = content.load(device, "Dialogue")?;
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "ContentManager")]
pub struct Content {
    locator: Locator,
    readers: Arc<XnbReaders>,
    image_options: ImageOptions,
    substitutes: Arc<Substitutes>,
    names: Names,
    assets: HashMap<AssetId, Entry>,
    model_textures: SharedTextures,
    background: Background,
    /// The stack of assets whose dependencies are being loaded, outermost first.
    load_stack: Vec<AssetId>,
    revisions: u64,
}

struct Entry {
    asset: Rc<dyn Any>,
    job: Job,
    /// The other files that the last attempt to load it looked up.
    lookups: Vec<Lookup>,
    /// Its dependencies, with the revision of each that it was built from.
    needs: Vec<(Key, u64)>,
    /// 0 if it has no dependencies, and otherwise 1 more than the deepest one's depth.
    depth: usize,
    /// Unique to this version of this asset.
    revision: u64,
    /// Whether the last reload hit a file that another program had locked.
    was_locked: bool,
}

impl Content {
    /// Creates a content manager for a folder or a zip archive.
    ///
    /// A relative path is resolved against the current working directory, so a shipped game should use
    /// [`beside_program`](Self::beside_program).
    ///
    /// # Errors
    ///
    /// The errors of [`ContentSource::open`].
    pub fn new(root: impl AsRef<Path>) -> Result<Self> {
        ContentSource::open(root).map(Self::from_source)
    }

    /// Creates a content manager for the folder `name` or the archive `name.zip` beside the executable.
    ///
    /// The working directory does not matter. Under `cargo run`, it also looks beside `Cargo.toml`.
    ///
    /// # Errors
    ///
    /// The errors of [`ContentSource::beside_program`].
    pub fn beside_program(name: &str) -> Result<Self> {
        ContentSource::beside_program(name).map(Self::from_source)
    }

    /// Creates a content manager for any [`ContentSource`].
    pub fn from_source(source: ContentSource) -> Self {
        Self {
            locator: Locator::new(source.0),
            substitutes: Arc::default(),
            readers: Arc::default(),
            image_options: ImageOptions::new(),
            names: Names::default(),
            assets: HashMap::new(),
            model_textures: SharedTextures::new(),
            background: Background::default(),
            load_stack: Vec::new(),
            revisions: 0,
        }
    }

    /// Returns the source, from which another `Content` can be created, for example for one level's assets.
    pub fn source(&self) -> ContentSource {
        ContentSource((*self.locator).clone())
    }

    /// Adds a patch or a mod as the top layer, as [`ContentSource::with_layer`] does.
    ///
    /// Assets that are already cached are updated at the next [`reload_changed`](Self::reload_changed).
    pub fn add_layer(&mut self, upper: ContentSource) {
        self.locator = Locator::new(self.source().with_layer(upper).0);
    }

    /// The absolute path of the root folder or archive. With layers, this is the lowest layer's.
    pub fn root(&self) -> &Path {
        self.locator.root()
    }

    /// The XNB readers for the game's own types. Changes apply to assets that are requested afterwards.
    pub fn readers_mut(&mut self) -> &mut XnbReaders {
        Arc::make_mut(&mut self.readers)
    }

    /// Sets the options for the images that are loaded as `Texture2D` afterwards.
    ///
    /// By default images are premultiplied, as by XNA's content pipeline. An XNB texture that was built
    /// premultiplied is never changed.
    pub fn set_image_options(&mut self, options: ImageOptions) {
        self.image_options = options;
    }

    /// Sets the typeface to use for a `.spritefont` that names the font `name` and has no such font file beside it.
    ///
    /// A substitute takes priority over an installed font, so the game looks the same on every machine. The name
    /// `"*"` sets the fallback for any font that is not found. It applies to fonts that are requested afterwards.
    pub fn substitute_font(&mut self, name: &str, typeface: &Typeface) {
        Arc::make_mut(&mut self.substitutes).insert(name, typeface.clone());
    }

    fn context(&self, device: &GraphicsDevice) -> LoadContext {
        let (locator, readers) = (self.locator.clone(), self.readers.clone());
        LoadContext {
            locator,
            readers,
            image_options: self.image_options,
            substitutes: self.substitutes.clone(),
            formats: Formats::of(device),
        }
    }

    /// Loads an asset synchronously, or returns a clone of the cached one. All names of a file share one cached
    /// asset.
    ///
    /// # Errors
    ///
    /// The message names the file.
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the name matches no file, is ambiguous or leads outside the
    ///   root, or if the file is damaged or of another type.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an Xbox effect, a source that cannot be built, or a
    ///   missing XNB reader. The message says what to do.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if the asset exceeds a limit of its type.
    pub fn load<T: Asset>(&mut self, device: &mut GraphicsDevice, name: &str) -> Result<T> {
        let request = Request::new::<T>(name.to_owned());
        if !self.is_cached(&request.key) {
            let job = Job { read: request.read, context: self.context(device) };
            self.load_named(device, request.resolve(&self.locator), &job)
                .map_err(|failure| failure.error)?;
        }
        Ok(self.names.id(&request.key).and_then(|id| self.cached(id)).expect("it has been cached"))
    }

    /// Reads a file's bytes, without a device and without caching them. `name` must include the extension.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    #[doc(alias = "OpenStream")]
    pub fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let found = self.locator.find(self.root(), name.as_ref(), &[])?;
        found.read().map_err(|error| error.in_file(&found.path))
    }

    fn is_cached(&self, key: &Key) -> bool {
        self.entry(key).is_some()
    }

    fn cached<T: Asset>(&self, id: &AssetId) -> Option<T> {
        self.assets.get(id)?.asset.downcast_ref().cloned()
    }

    /// The asset that a name is bound to, or else the one that it would resolve to.
    fn id_of(&self, request: &Request) -> AssetId {
        self.names.id(&request.key).cloned().unwrap_or_else(|| request.resolve(&self.locator).id())
    }

    fn entry(&self, key: &Key) -> Option<&Entry> {
        self.assets.get(self.names.id(key)?)
    }

    fn cache(&mut self, id: &AssetId, entry: Entry) {
        self.background.failures.remove(id);
        self.assets.insert(id.clone(), entry);
    }

    fn bind(&mut self, name: Name, id: &AssetId) {
        if let Some(nameless) = self.names.bind(name, id) {
            self.evict(&nameless);
        }
    }

    /// Removes an asset and cancels its loading. Returns whether it was cached.
    fn evict(&mut self, id: &AssetId) -> bool {
        self.background.cancel(id);
        self.names.remove(id);
        self.assets.remove(id).is_some()
    }

    /// Removes an asset from the cache under all its names, and returns whether it was cached.
    ///
    /// The asset is freed once the game has dropped its own clones too.
    pub fn unload<T: Asset>(&mut self, name: &str) -> bool {
        self.evict(&self.id_of(&Request::new::<T>(name.to_owned())))
    }

    /// Empties the cache and cancels background loading.
    ///
    /// This is XNA's `Unload`, except that the assets that the game still has remain valid.
    pub fn unload_all(&mut self) {
        (self.names, self.assets, self.background) = Default::default();
        self.locator = Locator::new(self.source().0);
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({:?}, {} assets)", self.root(), self.assets.len())
    }
}

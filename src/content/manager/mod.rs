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
use self::file::Library;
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

/// XNA's `ContentManager`: it loads any [`Asset`] by name from a folder, a zip archive or another
/// [`ContentSource`], and keeps it.
///
/// A name may be written as on Windows: with backslashes, in any letter case and with no extension.
/// An XNB file then wins over the source that it was built from. No name, and nothing that a file names,
/// leads out of the root.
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
    /// The assets that wait for those that they hold to be loaded, from the outermost.
    holders: Vec<AssetId>,
    revisions: u64,
}

struct Entry {
    asset: Rc<dyn Any>,
    job: Job,
    /// The files beside its own that the last attempt to load it asked for.
    lookups: Vec<Lookup>,
    /// The assets that it holds, with the revision of each that it was given.
    needs: Vec<(Key, u64)>,
    /// 0 if it holds none, and otherwise 1 more than the deepest that it holds.
    depth: usize,
    /// No other entry has had it.
    revision: u64,
    /// Whether the last attempt to load it again met a file that another program had locked.
    was_locked: bool,
}

impl Content {
    /// An empty cache of the assets in a folder or a zip archive. A relative path starts at the working
    /// folder as it is now, so a game that goes to players uses [`beside_program`](Self::beside_program).
    ///
    /// # Errors
    ///
    /// Those of [`ContentSource::open`].
    pub fn new(root: impl AsRef<Path>) -> Result<Self> {
        ContentSource::open(root).map(Self::from_source)
    }

    /// An empty cache of the folder `name` or the archive `name.zip`. They are found beside the program
    /// wherever it is started from, and beside `Cargo.toml` under `cargo run`.
    ///
    /// # Errors
    ///
    /// Those of [`ContentSource::beside_program`].
    pub fn beside_program(name: &str) -> Result<Self> {
        ContentSource::beside_program(name).map(Self::from_source)
    }

    /// An empty cache of the assets in any source.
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
            holders: Vec::new(),
            revisions: 0,
        }
    }

    /// Its source, from which another `Content` can be made, as for one level's assets.
    pub fn source(&self) -> ContentSource {
        ContentSource((*self.locator).clone())
    }

    /// Puts a patch or a mod on top, as [`ContentSource::with_layer`] does. Assets that are kept already
    /// follow at the next [`reload_changed`](Self::reload_changed).
    pub fn add_layer(&mut self, upper: ContentSource) {
        self.locator = Locator::new(self.source().with_layer(upper).0);
    }

    /// The absolute path of the folder or the archive. With layers, it is that of the lowest.
    pub fn root(&self) -> &Path {
        self.locator.root()
    }

    /// The readers of the game's own types. A change counts for the assets that are asked for later.
    pub fn readers_mut(&mut self) -> &mut XnbReaders {
        Arc::make_mut(&mut self.readers)
    }

    /// How the images that are asked for later become a `Texture2D`. They are premultiplied by
    /// default, as XNA's content pipeline makes them, and an XNB texture that was built so stays as it is.
    pub fn set_image_options(&mut self, options: ImageOptions) {
        self.image_options = options;
    }

    /// Names the typeface for each `.spritefont` that asks for the font `name` and has no file of it beside
    /// it. It is taken before an installed font, so the game looks the same on every machine. The name `"*"`
    /// stands for every font that is found nowhere else. It counts for the fonts that are asked for later.
    pub fn substitute_font(&mut self, name: &str, typeface: &Typeface) {
        Arc::make_mut(&mut self.substitutes).insert(name, typeface.clone());
    }

    fn library(&self, device: &GraphicsDevice) -> Library {
        let (locator, readers) = (self.locator.clone(), self.readers.clone());
        Library {
            locator,
            readers,
            image_options: self.image_options,
            substitutes: self.substitutes.clone(),
            formats: Formats::of(device),
        }
    }

    /// Loads an asset now, or gives a clone of the one that is kept. All names of one file give the same.
    ///
    /// # Errors
    ///
    /// The message names the file.
    ///
    /// - [`Content`](crate::ErrorKind::Content) if no file fits the name, two do, it lies outside the
    ///   folder, or it is damaged or of another type.
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for an Xbox effect, a source that cannot be built,
    ///   or a reader that is missing. The message says what to do.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) past a limit of the asset's kind.
    pub fn load<T: Asset>(&mut self, device: &mut GraphicsDevice, name: &str) -> Result<T> {
        let request = Request::new::<T>(name.to_owned());
        if !self.is_kept(&request.key) {
            let job = Job { read: request.read, library: self.library(device) };
            self.load_named(device, request.resolve(&self.locator), &job)
                .map_err(|failure| failure.error)?;
        }
        Ok(self.names.id(&request.key).and_then(|id| self.kept(id)).expect("it has been kept"))
    }

    /// Reads a file by its full name, with no device, and does not keep it.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    #[doc(alias = "OpenStream")]
    pub fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let found = self.locator.find(self.root(), name.as_ref(), &[])?;
        found.read().map_err(|error| error.in_file(&found.path))
    }

    fn is_kept(&self, key: &Key) -> bool {
        self.entry(key).is_some()
    }

    fn kept<T: Asset>(&self, id: &AssetId) -> Option<T> {
        self.assets.get(id)?.asset.downcast_ref().cloned()
    }

    /// The asset that a name was given to, or else the one that it would mean.
    fn id_of(&self, request: &Request) -> AssetId {
        self.names.id(&request.key).cloned().unwrap_or_else(|| request.resolve(&self.locator).id())
    }

    fn entry(&self, key: &Key) -> Option<&Entry> {
        self.assets.get(self.names.id(key)?)
    }

    fn keep(&mut self, id: &AssetId, entry: Entry) {
        self.background.failures.remove(id);
        self.assets.insert(id.clone(), entry);
    }

    fn bind(&mut self, name: Name, id: &AssetId) {
        if let Some(nameless) = self.names.bind(name, id) {
            self.forget(&nameless);
        }
    }

    /// Returns whether it was kept.
    fn forget(&mut self, id: &AssetId) -> bool {
        self.background.cancel(id);
        self.names.remove(id);
        self.assets.remove(id).is_some()
    }

    /// Forgets an asset under all its names, and returns whether it was kept. It is freed once the
    /// game has dropped its own clones too.
    pub fn unload<T: Asset>(&mut self, name: &str) -> bool {
        self.forget(&self.id_of(&Request::new::<T>(name.to_owned())))
    }

    /// Forgets every asset, and stops loading in the background. It is XNA's `Unload`, but that what
    /// the game still holds stays valid.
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

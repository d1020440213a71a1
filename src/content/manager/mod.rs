//! `Content`: the cache of assets.

mod assets;
mod background;
mod job;
mod lookup;
mod names;
mod reload;
#[cfg(feature = "audio")]
mod sounds;
mod source;
mod workers;

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub use assets::Asset;
pub use background::LoadProgress;

use self::background::Background;
use self::job::{Attempt, Job, Key, Loaded, Request, blame};
use self::lookup::Lookup;
use self::names::{AssetId, Name, Names};
use self::source::Library;
use super::image::ImageOptions;
use super::resolver::Resolver;
use super::texture::Formats;
use super::xnb::XnbReaders;
use crate::error::{Error, Result};
use crate::graphics::GraphicsDevice;
use crate::model::SharedTextures;

/// XNA's `ContentManager`: it loads any [`Asset`] from a folder by name, and keeps it.
///
/// A name may be written as on Windows: with backslashes, in any letter case and with no extension.
/// An XNB file then wins over the source that it was built from. No name, and nothing that a file names,
/// leads out of the folder.
///
/// ```no_run
/// use cna_llgl::{content::Content, *};
///
/// # let device = &mut GraphicsDevice::hidden(DeviceOptions::new(64, 64))?;
/// let mut content = Content::new("Content")?;
/// let hero: Texture2D = content.load(device, r"Sprites\Hero")?;
/// let font: SpriteFont = content.load(device, "Fonts/Hud")?;
/// let lines: Vec<String> = content.load(device, "Dialogue")?;
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "ContentManager")]
pub struct Content {
    resolver: Resolver,
    readers: Arc<XnbReaders>,
    image_options: ImageOptions,
    names: Names,
    assets: HashMap<AssetId, Entry>,
    model_textures: SharedTextures,
    background: Background,
}

struct Entry {
    asset: Rc<dyn Any>,
    job: Job,
    /// The files beside its own that the last attempt to load it asked for.
    lookups: Vec<Lookup>,
    /// The assets that it holds, which hold none themselves.
    needs: Vec<Key>,
    /// Whether the last attempt to load it again met a file that another program had locked.
    was_locked: bool,
}

/// Why an asset could not be kept, and the files in which that may be mended.
struct Failure {
    error: Error,
    lookups: Vec<Lookup>,
}

impl Content {
    /// An empty cache of the assets in a folder. A relative path starts at the working folder as it is
    /// now.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if there is no such folder.
    pub fn new(root: impl AsRef<Path>) -> Result<Self> {
        let resolver = Resolver::new(root.as_ref(), "")?;
        let (readers, image_options, names, assets, model_textures, background) =
            Default::default();
        Ok(Self { resolver, readers, image_options, names, assets, model_textures, background })
    }

    /// The folder, as an absolute path.
    pub fn root(&self) -> &Path {
        self.resolver.root()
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

    fn library(&self, device: &GraphicsDevice) -> Library {
        let (resolver, readers) = (self.resolver.clone(), self.readers.clone());
        Library {
            resolver,
            readers,
            image_options: self.image_options,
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
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) for a compiled effect, a WMA song or a reader
    ///   that is missing. The message says what to do.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) past a limit of the asset's kind.
    pub fn load<T: Asset>(&mut self, device: &mut GraphicsDevice, name: &str) -> Result<T> {
        let request = Request::new::<T>(name.to_owned());
        if !self.is_kept(&request.key) {
            let job = Job { read: request.read, library: self.library(device) };
            self.load_named(device, request.resolve(&self.resolver), &job)?;
        }
        Ok(self.names.id(&request.key).and_then(|id| self.kept(id)).expect("it has been kept"))
    }

    fn is_kept(&self, key: &Key) -> bool {
        self.names.id(key).is_some_and(|id| self.assets.contains_key(id))
    }

    fn kept<T: Asset>(&self, id: &AssetId) -> Option<T> {
        self.assets.get(id)?.asset.downcast_ref().cloned()
    }

    /// The asset that a name was given to, or else the one that it would mean.
    fn id_of(&self, request: &Request) -> AssetId {
        self.names.id(&request.key).cloned().unwrap_or_else(|| request.resolve(&self.resolver).id())
    }

    fn load_named(&mut self, device: &mut GraphicsDevice, name: Name, job: &Job) -> Result<()> {
        let (id, path) = (name.id(), name.lookup.path.clone()?);
        if !self.assets.contains_key(&id) {
            let entry =
                self.upload(device, job, job.run(path), None).map_err(|failure| failure.error)?;
            self.keep(&id, entry);
        }
        self.bind(name, &id);
        Ok(())
    }

    /// Uploads an asset, after those that it holds, which get its options.
    fn upload(
        &mut self,
        device: &mut GraphicsDevice,
        job: &Job,
        attempt: Attempt,
        old: Option<&dyn Any>,
    ) -> std::result::Result<Entry, Failure> {
        let Attempt { path, outcome, mut lookups } = attempt;
        let uploaded = outcome.and_then(|Loaded { needs, upload }| {
            for need in &needs {
                if !self.is_kept(&need.key) {
                    let name = need.resolve(&self.resolver);
                    let (lookup, job) =
                        (name.lookup.clone(), Job { read: need.read, ..job.clone() });
                    self.load_named(device, name, &job).inspect_err(|_| lookups.push(lookup))?;
                }
            }
            Ok((
                upload(device, self, old)?.into(),
                needs.into_iter().map(|need| need.key).collect(),
            ))
        });
        match uploaded {
            Ok((asset, needs)) => {
                Ok(Entry { asset, job: job.clone(), lookups, needs, was_locked: false })
            }
            Err(error) => Err(Failure { error: blame(&path, error), lookups }),
        }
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
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({:?}, {} assets)", self.root(), self.assets.len())
    }
}

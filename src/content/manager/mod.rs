//! `Content`: names, the cache, and reloading.

mod assets;
mod background;
mod job;
#[cfg(feature = "audio")]
mod sounds;
mod source;
mod workers;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use assets::Asset;
pub use background::LoadProgress;

use self::background::Background;
use self::job::{Key, Loaded, Request, blame};
use self::source::Library;
use super::image::ImageOptions;
use super::texture::Formats;
use super::xnb::XnbReaders;
use crate::error::{Result, ensure, error};
use crate::file::stamps::Stamp;
use crate::graphics::GraphicsDevice;
use crate::model::SharedTextures;

/// XNA's `ContentManager`: it loads any [`Asset`] from a folder by name, and keeps it.
///
/// A name may be written as on Windows: with backslashes, in any letter case and with no extension.
/// No name, and nothing that a file names, leads out of the folder.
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
    root: Arc<Path>,
    readers: Arc<XnbReaders>,
    image_options: ImageOptions,
    /// The file of each name that has been loaded.
    paths: HashMap<Key, PathBuf>,
    assets: HashMap<(TypeId, PathBuf), Entry>,
    model_textures: SharedTextures,
    background: Background,
}

struct Entry {
    asset: Rc<dyn Any>,
    request: Request,
    stamps: Vec<Stamp>,
    /// The assets that it holds, which hold none themselves.
    needs: Vec<Key>,
}

impl Content {
    /// An empty cache of the assets in a folder. A relative path starts at the working folder as it is
    /// now.
    ///
    /// # Errors
    ///
    /// [`Content`](crate::ErrorKind::Content) if there is no such folder.
    pub fn new(root: impl AsRef<Path>) -> Result<Self> {
        let given = root.as_ref();
        let root = Path::new(".").join(given).canonicalize().map_err(|e| {
            error!(Content, "cannot open the content folder {}: {e}", given.display()).caused_by(e)
        })?;
        ensure!(root.is_dir(), Content, "{} is not a folder", given.display());
        let (readers, image_options, paths, assets, model_textures, background) =
            Default::default();
        Ok(Self {
            root: root.into(),
            readers,
            image_options,
            paths,
            assets,
            model_textures,
            background,
        })
    }

    /// The folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The readers of the game's own types. A change counts for the assets that are asked for later.
    pub fn readers_mut(&mut self) -> &mut XnbReaders {
        Arc::make_mut(&mut self.readers)
    }

    /// How the images that are asked for later become a `Texture2D`. They are premultiplied by
    /// default, as XNA's content pipeline makes them, and an XNB texture's alpha always stays as it is.
    pub fn set_image_options(&mut self, options: ImageOptions) {
        self.image_options = options;
    }

    fn library(&self, formats: Formats) -> Library {
        let (root, readers) = (self.root.clone(), self.readers.clone());
        Library { root, readers, image_options: self.image_options, formats }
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
        if let Some(asset) = self.kept(&request.key) {
            return Ok(asset);
        }
        let library = self.library(Formats::of(device));
        let path = request.find(&library)?;
        if self.assets.contains_key(&(request.key.0, path.clone())) {
            self.paths.insert(request.key.clone(), path);
        } else {
            let loaded = request.read(&library, path)?;
            self.keep(device, &request, loaded, None)?;
        }
        Ok(self.kept(&request.key).expect("it has just been kept"))
    }

    fn entry(&self, key: &Key) -> Option<&Entry> {
        self.assets.get(&(key.0, self.paths.get(key)?.clone()))
    }

    fn kept<T: Asset>(&self, key: &Key) -> Option<T> {
        self.entry(key)?.asset.downcast_ref().cloned()
    }

    /// Uploads an asset, unless another name has loaded its file meanwhile.
    fn keep(
        &mut self,
        device: &mut GraphicsDevice,
        request: &Request,
        loaded: Loaded,
        old: Option<&dyn Any>,
    ) -> Result<()> {
        let Loaded { path, stamps, needs, upload } = loaded;
        let place = (request.key.0, path.clone());
        if old.is_some() || !self.assets.contains_key(&place) {
            let asset = upload(device, self, old).map_err(|error| blame(&path, error))?.into();
            let needs = needs.into_iter().map(|need| need.key).collect();
            self.assets.insert(place, Entry { asset, request: request.clone(), stamps, needs });
        }
        self.paths.insert(request.key.clone(), path);
        self.background.failures.remove(&request.key);
        Ok(())
    }

    /// Forgets an asset under all its names, and returns whether it was kept. It is freed once the
    /// game has dropped its own clones too.
    pub fn unload<T: Asset>(&mut self, name: &str) -> bool {
        let request = Request::new::<T>(name.to_owned());
        self.background.cancel(&request.key);
        let known = self.paths.get(&request.key).cloned();
        let Some(path) = known.or_else(|| request.find(&self.library(Formats::default())).ok())
        else {
            return false;
        };
        self.paths.retain(|key, own| (key.0, &*own) != (request.key.0, &path));
        self.assets.remove(&(request.key.0, path)).is_some()
    }

    /// Forgets every asset, and stops loading in the background. It is XNA's `Unload`, but that what
    /// the game still holds stays valid.
    pub fn unload_all(&mut self) {
        self.paths.clear();
        self.assets.clear();
        self.background = Background::default();
    }

    /// Loads each asset again of which a file has changed, and gives its name and how that went. This
    /// asks the system about every file, so call it about once a second, or on a key.
    ///
    /// A texture that has kept its size and format changes in place, so every clone shows it. For any
    /// other asset, [`load`](Self::load) gives the new one. One that fails stays as it was, and is tried
    /// again when it next changes.
    pub fn reload_changed(&mut self, device: &mut GraphicsDevice) -> Vec<(String, Result<()>)> {
        let mut places: Vec<(TypeId, PathBuf)> = self.assets.keys().cloned().collect();
        places.sort_by_cached_key(|place| (!self.assets[place].needs.is_empty(), place.1.clone()));
        let (library, mut outcomes) = (self.library(Formats::of(device)), Vec::new());
        let mut changed: Vec<PathBuf> = Vec::new();
        for place in places {
            let Some(entry) = self.assets.get_mut(&place) else { continue };
            let is_stale = entry.stamps.iter_mut().fold(false, |any, stamp| stamp.refresh() | any);
            let has_changed =
                |need: &Key| self.paths.get(need).is_some_and(|path| changed.contains(path));
            if !is_stale && !entry.needs.iter().any(has_changed) {
                continue;
            }
            let (request, old) = (entry.request.clone(), entry.asset.clone());
            // The name is looked up again, because the file may have become a link that leads out.
            let name = place.1.strip_prefix(&self.root).unwrap_or(&place.1).to_string_lossy();
            let loaded =
                library.find(&name, &[]).and_then(|_| request.read(&library, place.1.clone()));
            let outcome =
                loaded.and_then(|loaded| self.keep(device, &request, loaded, Some(&*old)));
            changed.extend(outcome.is_ok().then_some(place.1));
            outcomes.push((request.key.1, outcome));
        }
        outcomes
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({:?}, {} assets)", self.root, self.assets.len())
    }
}

//! glTF files to [`ModelData`].
//!
//! `container`, `document`, `uri` and `accessor` read a file's JSON and binary data, which `draco` and `meshopt`
//! decompress. `read` converts them to `ModelData`, with a module for each kind of object.

mod accessor;
mod animation;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod fields;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod node;
mod read;
mod texture;
mod uri;

use std::path::{Path, PathBuf};

use self::document::Document;
pub(super) use self::uri::Files;
use crate::error::{Error, Result};
use crate::file;
use crate::graphics::GraphicsDevice;
use crate::model::handle::Model;
use crate::model::{ModelData, SharedTextures, label};

/// Options for loading a glTF model.
///
/// Needs the feature `gltf`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct ModelOptions {
    root: Option<PathBuf>,
}

impl ModelOptions {
    /// The default options: a model may refer only to files in or below its own folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows the model's URIs to refer to any file in or below `folder`.
    ///
    /// A model loaded from bytes has no folder of its own, so its URIs are also relative to `folder`.
    pub fn with_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.root = Some(folder.into());
        self
    }
}

impl ModelData {
    /// Loads a `.gltf` or `.glb` file, and the files that it refers to.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if a file is unreadable or over 2 GiB. The
    /// message starts with the path.
    pub fn from_file(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self> {
        read_file(path.as_ref(), options, Self::decoded)
    }

    /// Loads a `.gltf` or `.glb` file from memory.
    ///
    /// All the slow work is done here: meshes are decompressed, missing normals and tangents are generated, and the
    /// scene's images are decoded.
    ///
    /// Optional extensions that are not supported are ignored, with a warning to `log`. A damaged mesh, skin,
    /// material or image is an error only if the scene uses it.
    ///
    /// # Errors
    ///
    /// - [`Content`](crate::ErrorKind::Content) if the file is damaged, or a URI's file is missing or outside the
    ///   allowed folder; see [`ModelOptions::with_root`].
    /// - [`Unsupported`](crate::ErrorKind::Unsupported) if it requires an extension that is not
    ///   supported or whose cargo feature is off, or a material uses over 2 UV sets.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if it unpacks to over 4 GiB, or an image,
    ///   accessor or the scene is over its limit.
    pub fn from_bytes(bytes: &[u8], options: &ModelOptions) -> Result<Self> {
        read_bytes(bytes, Files::new(None, options.root.clone()), Self::decoded)
    }

    /// As [`from_bytes`](Self::from_bytes), with the caller's file resolver.
    #[cfg(feature = "content")]
    pub(super) fn from_files(bytes: &[u8], files: Files) -> Result<Self> {
        read_bytes(bytes, files, Self::decoded)
    }

    fn decoded(self) -> Result<Self> {
        let used = self.materials.iter().enumerate().zip(self.check()?.uses_material);
        for (index, material) in used.filter_map(|(material, is_used)| is_used.then_some(material))
        {
            (material.used_maps().try_for_each(|(_, map)| map.texture.pixels().map(drop)))
                .map_err(|e| e.about(label("material", index, &material.name)))?;
        }
        Ok(self)
    }
}

impl Model {
    /// Loads a `.gltf` or `.glb` file, and the files that it refers to.
    ///
    /// # Errors
    ///
    /// As for [`ModelData::from_file`].
    pub fn from_file(
        device: &mut GraphicsDevice,
        path: impl AsRef<Path>,
        options: &ModelOptions,
    ) -> Result<Self> {
        SharedTextures::new().load(device, path, options)
    }

    /// Loads a `.gltf` or `.glb` file from memory.
    ///
    /// # Errors
    ///
    /// As for [`ModelData::from_bytes`].
    pub fn from_bytes(
        device: &mut GraphicsDevice,
        bytes: &[u8],
        options: &ModelOptions,
    ) -> Result<Self> {
        read_bytes(bytes, Files::new(None, options.root.clone()), |data| Self::new(device, &data))
    }
}

impl SharedTextures {
    /// Loads a model like [`Model::from_file`], reusing the textures of earlier models without decoding their
    /// images again.
    ///
    /// # Errors
    ///
    /// As for [`ModelData::from_file`].
    pub fn load(
        &mut self,
        device: &mut GraphicsDevice,
        path: impl AsRef<Path>,
        options: &ModelOptions,
    ) -> Result<Model> {
        read_file(path.as_ref(), options, |data| self.upload(device, &data))
    }
}

fn read_file<T>(
    path: &Path,
    options: &ModelOptions,
    finish: impl FnOnce(ModelData) -> Result<T>,
) -> Result<T> {
    let files = Files::new(path.parent().map(PathBuf::from), options.root.clone());
    file::load(path, |bytes| read_bytes(&bytes, files, finish))
}

/// `finish` receives unvalidated data whose images are still encoded.
fn read_bytes<T>(
    bytes: &[u8],
    files: Files,
    finish: impl FnOnce(ModelData) -> Result<T>,
) -> Result<T> {
    let document = Document::parse(bytes, files);
    document.and_then(|document| read::read(&document)).and_then(finish).map_err(Error::in_content)
}

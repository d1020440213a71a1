//! What a model's URIs refer to, and how far they may reach.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{Result, bail, ensure, error};
use crate::file;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Files {
    /// Where relative URIs start.
    pub base: Option<PathBuf>,
    /// The folder that they must stay in, if it is not `base`.
    pub root: Option<PathBuf>,
}

impl Files {
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        match uri.strip_prefix("data:") {
            Some(data) => {
                let Some((_, data)) = data.split_once(";base64,") else {
                    bail!(Content, "its data URI is not in base64");
                };
                BASE64
                    .decode(data)
                    .map_err(|e| error!(Content, "its data URI is damaged: {e}").caused_by(e))
            }
            None => self.read(uri).map_err(|e| e.about(format_args!("{uri:?}"))),
        }
    }

    fn read(&self, uri: &str) -> Result<Vec<u8>> {
        // Exporters on Windows write their own separator.
        let uri = uri.replace('\\', "/");
        ensure!(
            !uri.split('/').next().is_some_and(|first| first.contains(':')),
            Content,
            "only relative paths and data URIs are supported"
        );
        let Some(base) = self.base.as_ref().or(self.root.as_ref()) else {
            bail!(Content, "a model from bytes reads no file without ModelOptions::with_root");
        };
        let folder = |path: &Path| {
            let name = path.display();
            path.canonicalize()
                .map_err(|e| error!(Content, "cannot open the folder {name}: {e}").caused_by(e))
        };
        let root = folder(self.root.as_ref().unwrap_or(base))?;
        let confine = |path: PathBuf| {
            ensure!(
                path.starts_with(&root),
                Content,
                "it lies outside {}; ModelOptions::with_root can allow a wider folder",
                root.display()
            );
            Ok(path)
        };

        // Checked as written, so that nothing outside is even looked up, and again with links
        // followed.
        let relative: Vec<u8> = percent_decode_str(&uri).collect();
        let path = confine(join(folder(base)?, Path::new(OsStr::from_bytes(&relative))))?;
        let real = path.canonicalize().map_err(|e| {
            error!(Content, "cannot read {} (letter case matters): {e}", path.display())
                .caused_by(e)
        })?;
        let bytes = file::read(&confine(real)?)?;
        file::check_content(&bytes)?;
        Ok(bytes)
    }
}

/// Joins as URIs do: `..` removes the name before it.
fn join(mut path: PathBuf, relative: &Path) -> PathBuf {
    for component in relative.components() {
        match component {
            Component::ParentDir => _ = path.pop(),
            other => path.push(other),
        }
    }
    path
}

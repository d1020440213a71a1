//! Resolves a model's URIs, and confines them to a root folder.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::content::resolver::{Found, Resolver, real_folder};
use crate::error::{Result, bail, ensure, error};
use crate::file;
use crate::platform::files::name_from_bytes;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

type Find = dyn Fn(&OsStr) -> Result<Found>;

/// Resolves each file name in a model.
pub(in crate::content) struct Files(pub Box<Find>);

impl Files {
    /// Names are relative to `base` and confined to `root`. Each defaults to the other.
    pub(super) fn new(base: Option<PathBuf>, root: Option<PathBuf>) -> Self {
        let open = move || -> Result<(PathBuf, Resolver)> {
            let Some(base) = base.as_deref().or(root.as_deref()) else {
                bail!(
                    Content,
                    "a model loaded from bytes cannot refer to files without ModelOptions::with_root"
                );
            };
            let root: &Path = root.as_deref().unwrap_or(base);
            let advice = "; ModelOptions::with_root can allow a wider folder";
            Ok((real_folder(base)?, Resolver::new(root, advice)?))
        };
        let opened = OnceCell::new();
        Self(Box::new(move |name| {
            let (base, resolver) = opened.get_or_init(&open).as_ref().map_err(Clone::clone)?;
            resolver.find(base, name, &[])
        }))
    }

    pub(super) fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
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
        ensure!(
            !uri.split(['/', '\\']).next().is_some_and(|first| first.contains(':')),
            Content,
            "only relative paths and data URIs are supported"
        );
        let name: Vec<u8> = percent_decode_str(uri).collect();
        let found = self.0(&name_from_bytes(&name))?;
        let bytes = found.read().map_err(|error| error.with_path(&found.path))?;
        file::check_content(&bytes).map_err(|error| error.with_path(&found.path))?;
        Ok(bytes)
    }
}

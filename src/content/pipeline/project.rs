//! Reads MonoGame's `.mgcb` and XNA's `.contentproj`, which say how each source is built.

use std::collections::HashMap;
use std::sync::Arc;

use crate::content::resolver::folded;
use crate::content::xml;
use crate::error::{Result, ensure, error};

/// The build settings of one source file.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// The source's path, relative to the project's folder.
    pub source: String,
    /// The processor's name, or empty for the default processor.
    pub processor: String,
    /// The processor's parameters, by lower-case name.
    parameters: HashMap<String, String>,
}

#[derive(Default)]
pub struct Project {
    /// The items by case-folded source path.
    pub by_source: HashMap<String, Arc<Item>>,
    /// The items by case-folded asset name.
    pub by_asset: HashMap<String, Arc<Item>>,
}

impl Item {
    /// `name` is in lower case.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        let Some(text) = self.parameter(&name.to_ascii_lowercase()) else { return Ok(default) };
        let value = text.trim().to_ascii_lowercase().parse();
        value.map_err(|_| {
            error!(Content, "its project gives {name} as {text:?}, which is not True or False")
        })
    }
}

fn without_extension(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, end)| !end.contains(['/', '\\']))
        .map_or(name, |(stem, _)| stem)
}

fn key(name: &str) -> String {
    folded(name).split('/').filter(|step| !["", "."].contains(step)).collect::<Vec<_>>().join("/")
}

impl Project {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        ensure!(!text.contains('\0'), Content, "this is not UTF-8 text; save the file as UTF-8");
        let text = text.trim_start_matches('\u{FEFF}');
        if text.trim_start().starts_with('<') {
            Self::of_msbuild(text)
        } else {
            Ok(Self::of_mgcb(text))
        }
    }

    fn add(&mut self, asset: &str, item: Item) {
        let item = Arc::new(item);
        self.by_source.entry(key(&item.source)).or_insert_with(|| item.clone());
        self.by_asset.entry(key(asset)).or_insert(item);
    }

    /// Parses an `.mgcb` file. Each line is a command-line option, which applies to the files that follow it.
    fn of_mgcb(text: &str) -> Self {
        let (mut project, mut item) = (Self::default(), Item::default());
        for line in text
            .split(['\n', '\r'])
            .map(str::trim_start)
            .filter(|line| line.starts_with(['/', '-']))
        {
            let Some((option, value)) =
                line.trim_start_matches(['/', '-']).split_once([':', '=', ' '])
            else {
                continue;
            };
            match &*option.to_ascii_lowercase() {
                "processor" | "p" => {
                    item = Item { processor: value.trim().to_owned(), ..Item::default() }
                }
                "processorparam" | "m" => {
                    let pair = value.split_once('=');
                    item.parameters
                        .extend(pair.map(|(name, value)| (folded(name.trim()), value.to_owned())));
                }
                "build" | "b" => {
                    let value = value.trim().trim_matches('"');
                    let (source, link) = value.split_once(';').unwrap_or((value, value));
                    project.add(
                        without_extension(link),
                        Item { source: source.to_owned(), ..item.clone() },
                    );
                }
                _ => {}
            }
        }
        project
    }

    fn of_msbuild(text: &str) -> Result<Self> {
        let document = xml::parse(text)?;
        // MSBuild percent-encodes characters such as `(` and `;`.
        let unescaped = |text: &str| {
            percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
        };
        let mut project = Self::default();
        for node in document.descendants().filter(|node| node.has_tag_name("Compile")) {
            let Some(source) = node.attribute("Include").map(unescaped) else { continue };
            let mut item = Item { source, ..Item::default() };
            let (mut name, mut link): (Option<String>, Option<String>) = (None, None);
            for child in node.children() {
                let (tag, value) =
                    (child.tag_name().name(), unescaped(child.text().unwrap_or_default()));
                match tag {
                    "Name" => name = Some(value),
                    "Link" => link = Some(value),
                    "Processor" => item.processor = value.trim().to_owned(),
                    _ => item.parameters.extend(
                        tag.strip_prefix("ProcessorParameters_").map(|own| (folded(own), value)),
                    ),
                }
            }
            let place = link.as_ref().unwrap_or(&item.source);
            let folder = place.rfind(['/', '\\']).map_or("", |slash| &place[..=slash]);
            let asset = name.map_or_else(
                || without_extension(place).to_owned(),
                |name| format!("{folder}{name}"),
            );
            project.add(&asset, item);
        }
        Ok(project)
    }
}

//! Finds an asset's file, using any content projects (`.mgcb` and `.contentproj`) in the content tree.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::lookup::Lookup;
use crate::content::pipeline::{Item, Project, UNBUILT, unbuilt};
use crate::content::resolver::{Found, Resolver, folded};
use crate::error::Result;

const FONT_TEXTURES: &[&str] = &["png", "bmp", "tga", "dds"];

/// Clones share the projects that have been read.
#[derive(Clone)]
pub(super) struct Locator {
    resolver: Resolver,
    /// The projects in each folder visited so far, by the folder's path from the root.
    projects: Arc<Mutex<HashMap<PathBuf, Vec<ProjectFile>>>>,
}

#[derive(Clone)]
struct ProjectFile {
    lookup: Lookup,
    project: Result<Arc<Project>>,
}

impl Deref for Locator {
    type Target = Resolver;

    fn deref(&self) -> &Resolver {
        &self.resolver
    }
}

impl Locator {
    pub fn new(resolver: Resolver) -> Self {
        Self { resolver, projects: Arc::default() }
    }

    /// Like [`Resolver::find`], but if the name is missing or ambiguous, a project may map it to a source file.
    pub fn locate(&self, from: &Path, name: &OsStr, extensions: &[&str]) -> Result<Found> {
        let plain = self.find(from, name, extensions);
        let (Err(error), true) = (&plain, extensions.contains(&"xnb")) else { return plain };
        let steps = self.steps(from, name)?;
        for (folder, file) in self.projects_over(&steps) {
            let asset = folded(steps.strip_prefix(folder).unwrap_or(&steps));
            if let Some(item) = file.project.iter().find_map(|project| project.by_asset.get(&asset))
            {
                let source = self.find(&self.root().join(folder), item.source.as_ref(), &[]);
                return source.map_err(|cause| {
                    cause.about(format_args!("{name:?} is built from {:?}", item.source))
                });
            }
        }
        let other =
            |extensions| self.find(from, name, extensions).ok().filter(|_| error.is_not_found());
        match extensions {
            _ if extensions.contains(&"spritefont") => {
                other(FONT_TEXTURES).map_or(plain.clone(), Ok)
            }
            _ if extensions.contains(&"png") => plain,
            _ => other(UNBUILT).and_then(|source| unbuilt(&source.path)).map_or(plain.clone(), Err),
        }
    }

    /// Returns a file's build settings, if a project lists it. Each project consulted is added to `seen`.
    pub fn item_of(&self, found: &Found, seen: &mut Vec<Lookup>) -> Result<Option<Arc<Item>>> {
        let steps = found.relative();
        for (folder, file) in self.projects_over(steps) {
            seen.push(file.lookup);
            if let Some(item) =
                file.project?.by_source.get(&folded(steps.strip_prefix(folder).unwrap_or(steps)))
            {
                return Ok(Some(item.clone()));
            }
        }
        Ok(None)
    }

    /// The projects in each ancestor folder of `steps`, nearest first.
    fn projects_over<'a>(&self, steps: &'a Path) -> Vec<(&'a Path, ProjectFile)> {
        let mut known = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        let mut projects = Vec::new();
        for folder in steps.ancestors().skip(1) {
            let files = known.entry(folder.to_owned()).or_insert_with(|| self.projects_in(folder));
            for file in files {
                if file.lookup.refresh(self) || file.project.is_err() {
                    file.project = self.read_project(&file.lookup);
                }
                projects.extend(file.lookup.path().map(|_| (folder, file.clone())));
            }
        }
        projects
    }

    /// Merges the projects of this name in all layers, since a mod's project lists only its own files.
    fn read_project(&self, lookup: &Lookup) -> Result<Arc<Project>> {
        let name = lookup.found.as_ref().map_err(Clone::clone)?.relative();
        let mut merged = Project::default();
        for layer in self.layers() {
            let alone = Resolver::of_layers(vec![layer.clone()]);
            if let Ok(found) = alone.find(alone.root(), name.as_ref(), &[]) {
                let own = found.read().and_then(|bytes| Project::parse(&bytes));
                let own = own.map_err(|e| e.in_file(&found.path))?;
                merged.by_source.extend(own.by_source);
                merged.by_asset.extend(own.by_asset);
            }
        }
        Ok(Arc::new(merged))
    }

    fn projects_in(&self, folder: &Path) -> Vec<ProjectFile> {
        let children = self.children(folder.as_ref()).unwrap_or_default().into_iter();
        let is_project =
            |name: &String| [".mgcb", ".contentproj"].iter().any(|end| folded(name).ends_with(end));
        let files = children.filter(|child| !child.is_folder && !child.name.starts_with('.'));
        let mut names: Vec<String> = files.map(|child| child.name).filter(is_project).collect();
        // A ported game often keeps its old project beside the current one, so prefer the MonoGame project.
        names.sort_by_cached_key(|name| {
            (folded(name) != "content.mgcb", !folded(name).ends_with(".mgcb"), folded(name))
        });
        let open = |name: &String| {
            let lookup = Lookup::new(self, &self.root().join(folder), name.as_ref(), &[]);
            ProjectFile { project: self.read_project(&lookup), lookup }
        };
        names.iter().map(open).collect()
    }
}

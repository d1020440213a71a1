//! GLSL as assets, with the game's own includes.

use std::sync::Arc;

use super::plain_asset;
use crate::content::{Asset, AssetFile, Dependencies};
use crate::effects::glsl::{Expanded, IncludedFile};
use crate::effects::{ComputeEffect, ShaderEffect};
use crate::error::{Error, Result, ensure};
use crate::graphics::GraphicsDevice;

/// A GLSL file with the game's own `#include`s expanded. Its name may omit `.glsl`.
///
/// Use it for anything that takes source text, such as a [`SurfaceShader`](crate::scene::SurfaceShader).
#[derive(Clone, Debug)]
pub struct ShaderSource(Arc<Expanded>);

impl ShaderSource {
    /// The source to compile. Includes of the library's own headers are left as directives.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Maps an error from compiling [`text`](Self::text) back to the original file and line.
    #[must_use]
    pub fn locate(&self, error: Error) -> Error {
        ["vertex", "fragment", "compute"]
            .into_iter()
            .fold(error, |error, stage| self.0.locate(stage, error))
    }
}

impl IncludedFile for AssetFile<'_> {
    fn path(&self) -> &std::path::Path {
        self.path()
    }

    fn name(&self) -> String {
        self.name()
    }

    fn text(&self) -> Result<String> {
        self.text()
    }

    /// Searches the including file's folder, and then the root.
    fn include(&self, name: &str) -> Result<Self> {
        self.open(name).or_else(|error| self.open(&format!("/{name}")).map_err(|_| error))
    }
}

fn read_source(file: &AssetFile<'_>) -> Result<ShaderSource> {
    Expanded::new(file).map(Arc::new).map(ShaderSource)
}

plain_asset! {
    [] ShaderSource, &["glsl"], |file| read_source(file);
}

/// The vertex shader, if there is one, and the fragment shader.
type Stages = (Option<ShaderSource>, ShaderSource);

fn locate((vertex, fragment): &Stages, error: Error) -> Error {
    let error = fragment.0.locate("fragment", error);
    vertex.iter().fold(error, |error, vertex| vertex.0.locate("vertex", error))
}

impl Asset for ShaderEffect {
    const EXTENSIONS: &[&str] = &["frag"];
    type Data = Stages;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Stages> {
        let read = || {
            ensure!(
                !file.has_extension("vert"),
                Content,
                "a ShaderEffect is loaded by its `.frag` file"
            );
            let stem = file.path().file_stem().unwrap_or_default().to_string_lossy();
            let vertex = file.open_optional(&format!("{stem}.vert"))?;
            Ok::<_, Error>((vertex.as_ref().map(read_source).transpose()?, read_source(file)?))
        };
        Ok(read()?)
    }

    fn upload(
        stages: Stages,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        let effect = match &stages {
            (Some(vertex), fragment) => Self::new(device, vertex.text(), fragment.text()),
            (None, fragment) => Self::fragment(device, fragment.text()),
        };
        Ok(effect.map_err(|error| locate(&stages, error))?)
    }

    fn replace(
        &self,
        stages: &Stages,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<bool> {
        let outcome =
            self.reload(device, stages.0.as_ref().map(ShaderSource::text), stages.1.text());
        Ok(outcome.map(|()| true).map_err(|error| locate(stages, error))?)
    }
}

impl Asset for ComputeEffect {
    const EXTENSIONS: &[&str] = &["comp"];
    type Data = ShaderSource;

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<ShaderSource> {
        ShaderSource::read(file)
    }

    fn upload(
        source: ShaderSource,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        Ok(Self::new(device, source.text()).map_err(|error| source.locate(error))?)
    }

    fn replace(
        &self,
        source: &ShaderSource,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> anyhow::Result<bool> {
        Ok(self
            .reload(device, source.text())
            .map(|()| true)
            .map_err(|error| source.locate(error))?)
    }
}

//! Reads a scene's `key=value` lines. `docs/parity.md` lists the keys.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cna_llgl::glam::{Mat4, Vec3};
use cna_llgl::{Color, Rectangle};

const KEYS: &str = "width height clearcolor profile \
    texture texturewidth textureheight texturepixel texturefilter \
    texture2 texture2width texture2height texture2pixel \
    spritebatchmode spritesampler spritedestrect spritesourcerect spritecolor spriterotation \
    spriteorigin spriteeffects spritedraw spritesortmode \
    effect primitive cullmode vertexformat vertex vertexcolor lighting preferpixellighting \
    ambientcolor light0enabled light0diffuse light0direction light1enabled light1diffuse \
    light1direction light2enabled light2diffuse light2direction fogenabled fogcolor fogstart fogend \
    alphafunction referencealpha diffusecolor environmentmap environmentmapsize environmentmappixel \
    environmentmapamount fresnelfactor environmentmapspecular \
    weightspervertex bone1translate bone2translate bone3translate \
    world view projection bone0 bone1 bone2 bone3 alpha emissivecolor specularcolor specularpower \
    light0specular light1specular light2specular \
    metallic roughness occlusionstrength specularfactor normalscale ior \
    normalmap metallicroughnessmap emissivemap occlusionmap specularmap specularcolormap \
    srgbtexture srgbemissive srgboutput texturetransform";

/// One line.
pub struct Entry<'a> {
    line: usize,
    key: &'a str,
    value: &'a str,
}

impl Entry<'_> {
    /// Reads the value, and names the line if that fails.
    pub fn read<T>(&self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        read(self.value).with_context(|| format!("line {}: {}={}", self.line, self.key, self.value))
    }
}

pub struct Scene<'a>(Vec<Entry<'a>>);

impl<'a> Scene<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut entries: Vec<Entry<'a>> = Vec::new();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim)) {
            ensure!(!text.contains('\r'), "line {line} holds a lone CR; end lines with LF or CRLF");
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let (key, value) = text
                .split_once('=')
                .with_context(|| format!("line {line}: {text:?} is not key=value"))?;
            let Some(key) = KEYS.split(' ').find(|known| known.eq_ignore_ascii_case(key.trim()))
            else {
                bail!("line {line}: unknown key {key:?}");
            };
            let repeats = key.ends_with("pixel") || key == "vertex" || key == "spritedraw";
            ensure!(
                repeats || entries.iter().all(|e| e.key != key),
                "line {line}: {key} comes twice"
            );
            entries.push(Entry { line, key, value: value.trim() });
        }
        ensure!(!entries.is_empty(), "the scene has no key=value line");
        Ok(Self(entries))
    }

    pub fn all<T>(&self, key: &str, read: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        self.0.iter().filter(|entry| entry.key == key).map(|entry| entry.read(&read)).collect()
    }

    pub fn get<T>(&self, key: &str, read: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(key, read)?.pop())
    }

    /// The first of `names` is the default.
    pub fn choice<T: Copy>(&self, key: &str, names: &[(&str, T)]) -> Result<T> {
        let read = |value: &str| {
            let found = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
            let known = || names.iter().map(|&(name, _)| name).collect::<Vec<&str>>().join(", ");
            found.map(|&(_, choice)| choice).ok_or_else(|| anyhow!("expected one of {}", known()))
        };
        Ok(self.get(key, read)?.unwrap_or(names[0].1))
    }

    pub fn switch(&self, key: &str) -> Result<bool> {
        self.choice(key, &[("false", false), ("true", true)])
    }

    pub fn number<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        key: &str,
        default: T,
    ) -> Result<T> {
        Ok(self.get(key, |value| Ok(value.parse()?))?.unwrap_or(default))
    }

    pub fn matrix(&self, key: &str) -> Result<Mat4> {
        Ok(self.get(key, exactly)?.as_ref().map_or(Mat4::IDENTITY, Mat4::from_cols_array))
    }

    pub fn vector(&self, key: &str, default: Vec3) -> Result<Vec3> {
        Ok(self.get(key, exactly)?.map_or(default, Vec3::from_array))
    }
}

pub fn numbers(value: &str) -> Result<Vec<f32>> {
    let number = |text: &str| {
        let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite());
        number.with_context(|| format!("{text:?} is not a finite number"))
    };
    value.split(',').map(number).collect()
}

pub fn exactly<const N: usize>(value: &str) -> Result<[f32; N]> {
    numbers(value)?
        .try_into()
        .map_err(|all: Vec<f32>| anyhow!("expected {N} numbers, not {}", all.len()))
}

pub fn byte(number: f32) -> Result<u8> {
    ensure!(f32::from(number as u8) == number, "{number} is not a whole number from 0 to 255");
    Ok(number as u8)
}

pub fn color_of(channels: &[f32]) -> Result<Color> {
    Ok(Color::rgba(byte(channels[0])?, byte(channels[1])?, byte(channels[2])?, byte(channels[3])?))
}

pub fn color(value: &str) -> Result<Color> {
    color_of(&exactly::<4>(value)?)
}

pub fn rectangle_of(numbers: &[f32]) -> Result<Rectangle> {
    ensure!(
        numbers[..4].iter().all(|n| *n as i32 as f32 == *n),
        "a rectangle is four whole numbers"
    );
    Ok(Rectangle::new(numbers[0] as i32, numbers[1] as i32, numbers[2] as i32, numbers[3] as i32))
}

pub fn rectangle(value: &str) -> Result<Rectangle> {
    rectangle_of(&exactly::<4>(value)?)
}

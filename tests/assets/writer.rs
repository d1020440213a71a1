//! Writes XNB files.

use std::path::Path;

use cna_llgl::Color;
use cna_llgl::bytemuck::{Pod, bytes_of, cast_slice};
use cna_llgl::content::Content;

/// Builds an XNB file. A reader name with no dot is one of XNA's.
#[derive(Clone)]
pub struct Writer {
    pub version: u8,
    pub platform: u8,
    pub shared: usize,
    readers: Vec<String>,
    data: Vec<u8>,
}

pub fn xnb() -> Writer {
    Writer { version: 5, platform: b'w', shared: 0, readers: Vec::new(), data: Vec::new() }
}

pub fn old_xnb() -> Writer {
    Writer { version: 4, ..xnb() }
}

/// A generic reader's name, with assemblies as .NET writes them.
pub fn generic(reader: &str, arguments: &[&str]) -> String {
    let qualified = |name: &&str| format!("[{name}, mscorlib, Version=4.0.0.0, Culture=neutral]");
    let arguments: Vec<String> = arguments.iter().map(qualified).collect();
    let name = if reader.contains('.') {
        reader.into()
    } else {
        format!("Microsoft.Xna.Framework.Content.{reader}Reader")
    };
    format!("{name}`{}[{}]", arguments.len(), arguments.join(","))
}

impl Writer {
    pub fn raw(mut self, bytes: &[u8]) -> Self {
        self.data.extend(bytes);
        self
    }

    pub fn put(self, value: impl Pod) -> Self {
        self.raw(bytes_of(&value))
    }

    pub fn counted<T: Pod>(self, items: &[T]) -> Self {
        self.put(items.len() as u32).raw(cast_slice(items))
    }

    pub fn bytes(self, items: &[impl Pod]) -> Self {
        self.counted::<u8>(cast_slice(items))
    }

    pub fn small(self, number: usize) -> Self {
        if number < 128 {
            self.put(number as u8)
        } else {
            self.put(number as u8 | 128).small(number >> 7)
        }
    }

    pub fn text(self, text: &str) -> Self {
        self.small(text.len()).raw(text.as_bytes())
    }

    /// Adds a reader to the table without writing an object.
    pub fn naming(mut self, reader: &str) -> Self {
        self.number(reader);
        self
    }

    fn number(&mut self, reader: &str) -> usize {
        let name = if reader.contains('.') {
            reader.into()
        } else {
            format!("Microsoft.Xna.Framework.Content.{reader}Reader")
        };
        if !self.readers.contains(&name) {
            self.readers.push(name.clone());
        }
        self.readers.iter().position(|known| *known == name).unwrap() + 1
    }

    pub fn object(mut self, reader: &str) -> Self {
        let number = self.number(reader);
        self.small(number)
    }

    pub fn null(self) -> Self {
        self.small(0)
    }

    pub fn string(self, text: &str) -> Self {
        self.object("String").text(text)
    }

    pub fn list(self, of: &str) -> Self {
        self.object(&generic("List", &[of]))
    }

    pub fn each<T>(
        self,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(Self, T) -> Self,
    ) -> Self {
        items.into_iter().fold(self, write)
    }

    pub fn texture<T: Pod>(self, format: i32, [width, height]: [u32; 2], levels: &[&[T]]) -> Self {
        let start = self.object("Texture2D").put(format).put([width, height, levels.len() as u32]);
        start.each(levels, |file, level| file.bytes(level))
    }

    pub fn dot(self, color: Color) -> Self {
        self.texture(0, [1, 1], &[&[color]])
    }

    pub fn body(&self) -> Vec<u8> {
        let table = xnb()
            .small(self.readers.len())
            .each(&self.readers, |table, name| table.text(name).put(3i32));
        table.small(self.shared).raw(&self.data).data
    }

    fn file(&self, flags: u8, stored: &[u8]) -> Vec<u8> {
        let header = xnb().raw(b"XNB").raw(&[self.platform, self.version, flags]);
        header.put(10 + stored.len() as u32).raw(stored).data
    }

    pub fn plain(&self) -> Vec<u8> {
        self.file(0, &self.body())
    }

    pub fn lz4(&self) -> Vec<u8> {
        let body = self.body();
        self.file(0x40, &xnb().put(body.len() as u32).raw(&lz4_flex::block::compress(&body)).data)
    }

    /// One uncompressed block of LZX, cut into frames.
    pub fn lzx(&self) -> Vec<u8> {
        let body = self.body();
        // No E8 translation, block type 3 and the length, in 16-bit words. Three repeat offsets follow.
        let head = 3 << 28 | (body.len() as u32) << 4;
        let mut start = xnb().put([(head >> 16) as u16, head as u16]).put([1u32; 3]).data;
        let mut packed = xnb().put(body.len() as u32);
        for chunk in body.chunks(0x8000) {
            let frame = [&std::mem::take(&mut start), chunk, &[0][..chunk.len() % 2]].concat();
            if chunk.len() < 0x8000 {
                packed = packed.put(0xFFu8).put((chunk.len() as u16).to_be_bytes());
            }
            packed = packed.put((frame.len() as u16).to_be_bytes()).raw(&frame);
        }
        self.file(0x80, &packed.data)
    }
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

/// A new folder with these files.
pub fn content(test: &str, files: &[(&str, Vec<u8>)]) -> Content {
    let folder = crate::files::folder(&format!("assets-{test}"));
    files.iter().for_each(|(name, bytes)| write(&folder, name, bytes));
    Content::new(folder).unwrap()
}

pub fn png(width: u32, color: Color) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(cast_slice(&vec![color; width as usize]))
        .unwrap();
    file
}

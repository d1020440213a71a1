//! Writes TrueType fonts whose glyphs are plain boxes.
//!
//! The em is 100 units, with the ascent 80 and the descent 20, so at 10 pixels a unit is a tenth
//! of a pixel and a line is 10 pixels high.

/// A glyph whose ink is the box `[left, bottom, right, top]`, if that is not empty.
#[derive(Clone, Copy)]
pub struct BoxGlyph {
    pub character: char,
    pub advance: i32,
    pub ink: [i32; 4],
}

/// Where a font keeps its one kerning pair, which moves glyph 2 by -20 units after glyph 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kerning {
    None,
    KernTable,
    GposPairs,
    GposClasses,
}

pub fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

pub fn longs(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_be_bytes()).collect()
}

/// `glyphs` must be in the order of their characters. They become glyphs 1, 2 and so on.
pub fn font(glyphs: &[BoxGlyph], kerning: Kerning) -> Vec<u8> {
    file(tables(glyphs, kerning, [100, 80, 20]), 0)
}

pub type Table = (&'static [u8; 4], Vec<u8>);

pub fn tables(
    glyphs: &[BoxGlyph],
    kerning: Kerning,
    [em, ascent, descent]: [i32; 3],
) -> Vec<Table> {
    let count = glyphs.len() as i32 + 1;
    let (mut glyf, mut loca, mut hmtx) = (Vec::new(), longs(&[0, 0]), words(&[0, 0]));
    let mut cmap =
        [words(&[0, 1, 3, 10, 0, 12, 12, 0]), longs(&[16 + 12 * glyphs.len(), 0, glyphs.len()])]
            .concat();
    for (index, glyph) in glyphs.iter().enumerate() {
        let [left, bottom, right, top] = glyph.ink;
        if left < right {
            // One contour of four points on the curve, with no instructions.
            glyf.extend(words(&[1, left, bottom, right, top, 3, 0, 0x0101, 0x0101]));
            glyf.extend(words(&[left, 0, right - left, 0, bottom, top - bottom, 0, bottom - top]));
        }
        loca.extend(longs(&[glyf.len()]));
        hmtx.extend(words(&[glyph.advance, left]));
        cmap.extend(longs(&[glyph.character as usize, glyph.character as usize, index + 1]));
    }
    let head = [words(&[1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 0, em]), vec![0; 30], words(&[1, 0])];
    let hhea = [words(&[1, 0, ascent, -descent, 0]), vec![0; 24], words(&[count])];

    let mut tables = vec![
        (b"cmap", cmap),
        (b"glyf", glyf),
        (b"head", head.concat()),
        (b"hhea", hhea.concat()),
        (b"hmtx", hmtx),
        (b"loca", loca),
        (b"maxp", words(&[0, 0x5000, count])),
    ];
    let (first_is_1, second_is_2) = ([1, 1, 1], [1, 2, 1, 1]);
    tables.extend(match kerning {
        Kerning::None => None,
        Kerning::KernTable => Some((b"kern", words(&[0, 1, 0, 20, 1, 1, 6, 0, 0, 1, 2, -20]))),
        Kerning::GposPairs => {
            Some((b"GPOS", gpos(&[&[1, 18, 4, 0, 1, 12, 1, 2, -20], &first_is_1])))
        }
        Kerning::GposClasses => {
            let subtable = [2, 20, 4, 0, 26, 26, 1, 2, 0, -20];
            Some((b"GPOS", gpos(&[&subtable, &first_is_1, &second_is_2])))
        }
    });
    tables
}

/// A font that is to lie `start` bytes into its file.
pub fn file(mut tables: Vec<Table>, start: usize) -> Vec<u8> {
    tables.sort();
    let mut file = words(&[1, 0, tables.len() as i32, 0, 0, 0]);
    let mut offset = start + 12 + 16 * tables.len();
    for (tag, table) in &tables {
        file.extend(*tag);
        file.extend(longs(&[0, offset, table.len()]));
        offset += table.len();
    }
    file.extend(tables.into_iter().flat_map(|(_, table)| table));
    file
}

/// A GPOS table whose `kern` feature is one lookup of one pair-adjustment subtable.
fn gpos(subtable: &[&[i32]]) -> Vec<u8> {
    let header_and_scripts = words(&[1, 0, 10, 12, 26, 0]);
    let features = [words(&[1]), b"kern".to_vec(), words(&[8, 0, 1, 0])].concat();
    [header_and_scripts, features, words(&[1, 4, 2, 0, 1, 8]), words(&subtable.concat())].concat()
}

//! What is read from Tiled's files.

use std::io::Write;

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, ivec2, vec2};
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

const SIZE: &str = r#"width="2" height="2""#;

#[test]
fn every_encoding_gives_the_same_cells() -> Result<()> {
    let bytes: &[u8] = bytemuck::cast_slice(&[1_u32, 0, 0x8000_0005, 3]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes)?;
    // A Zstandard frame of one raw block.
    let zstd = [&[0x28, 0xB5, 0x2F, 0xFD, 0x20, 16, 16 << 3 | 1, 0, 0], bytes].concat();
    let xml = |data: &str| tmx(SIZE, &format!("<layer><data {data}</data></layer>"));
    let json = |layer: &str| {
        format!(
            r#"{{"width": 2, "height": 2, "tilewidth": 2, "tileheight": 2, "later": {{}},
            "tilesets": [{{"firstgid": 1, "image": "tiles.png", "tilewidth": 2, "tileheight": 2}}],
            "layers": [{{"type": "tilelayer", {layer}}}]}}"#
        )
    };
    let mut maps = vec![
        xml("encoding='csv'>\r\n1,0,\r\n2147483653,3\r\n"),
        xml("><tile gid='1'/><tile/><tile gid='2147483653'/><tile gid='3'/>"),
        format!(
            "\u{FEFF}\n<?xml version='1.0'?><!DOCTYPE map SYSTEM 'map.dtd'><!-- -->{}",
            xml("encoding='csv'>1,0,2147483653,3")
        ),
        json(r#""data": [1, 0, 2147483653, 3]"#),
        json(r#""data": [1, 0, -2147483643, 3.0]"#),
        json(
            r#""chunks": [{"x": 0, "y": 1, "width": 2, "height": 1, "data": [2147483653, 3]},
            {"x": -1, "y": 0, "width": 2, "height": 1, "data": [0, 1]}]"#,
        ),
    ];
    for (compression, packed) in
        [("", bytes.to_vec()), ("zlib", zlib(bytes)), ("gzip", gzip.finish()?), ("zstd", zstd)]
    {
        let data = base64(&packed);
        maps.push(xml(&format!("encoding='base64' compression='{compression}'>\n {data}\n")));
        maps.push(json(&format!(
            r#""encoding": "base64", "compression": "{compression}", "data": "{data}""#
        )));
    }
    with_device(|device| {
        for text in maps {
            let map = load_map(device, &text)?;
            assert_eq!(map_picture(device, [4, 4], &map)?, "RR.. RR.. GRBB WBBB", "{text}");
        }
        Ok(())
    })
}

#[test]
fn tilesets_have_margins_colour_keys_collections_and_embedded_images() -> Result<()> {
    let embedded = base64(&png("CC CC"));
    let text = format!(
        r#"<map width="5" height="1" tilewidth="2" tileheight="2">
        <tileset firstgid="20" source="../sets/loose.tsj"/>
        <tileset firstgid="1" tilewidth="2" tileheight="2" margin="1" spacing="1"><image source="..\sets\gaps.png" trans="ff00ff"/></tileset>
        <tileset firstgid="9" tilewidth="2" tileheight="2"><image format="png"><data encoding="base64">{embedded}</data></image></tileset>
        {}</map>"#,
        layer("", "1,2,9,27,29")
    );
    let loose = r#"{"type": "tileset", "tilewidth": 9, "tileheight": 9, "tilerendersize": "grid", "fillmode": "preserve-aspect-fit",
        "tiles": [{"id": 7, "image": "gaps.png", "x": 4, "y": 1, "width": 1, "height": 1}, {"id": 9, "image": "hero.ase", "x": 1, "width": 1}]}"#;
    with_device(|device| {
        let files: &Files<'_> = &[
            ("maps/map.tmx", text.as_bytes()),
            ("sets/gaps.png", &png("KKKKKK KRMKGG KRRKGB KKKKKK")),
            ("sets/loose.tsj", loose.as_bytes()),
            ("sets/hero.ase", &crate::aseprite::sample()),
        ];
        let map: TileMap = load(device, files)?;
        assert_eq!(map_picture(device, [10, 2], &map)?, "R.GGCCGGRR RRGBCCGGRR");
        assert_eq!(map.tilesets()[0].ids().collect::<Vec<u32>>(), [7, 9]);
        Ok(())
    })
}

#[test]
fn properties_are_the_same_from_xml_and_json() -> Result<()> {
    let xml = tmx(
        SIZE,
        r##"<properties><property name="b" type="bool" value="true"/><property name="i" type="int" value="-3"/>
        <property name="f" type="float" value="2"/><property name="s">a &amp;
b</property><property name="c" type="color" value="#80ff0000"/><property name="unset" type="color" value=""/>
        <property name="file" type="file" value="../music/a.ogg"/><property name="o" type="object" value="7"/>
        <property name="class" type="class"><properties><property name="hp" type="int" value="5"/></properties></property>
        <property name="list" type="list"><item type="float" value="1"/><item value="x"/></property></properties>"##,
    );
    let json = r##"{"type": "map", "width": 2, "height": 2, "tilewidth": 2, "tileheight": 2, "properties": [
        {"name": "b", "type": "bool", "value": true}, {"name": "i", "type": "int", "value": -3},
        {"name": "f", "type": "float", "value": 2}, {"name": "s", "type": "string", "value": "a &\nb"},
        {"name": "c", "type": "color", "value": "#80ff0000"}, {"name": "file", "type": "file", "value": "../music/a.ogg"},
        {"name": "o", "type": "object", "value": 7}, {"name": "class", "type": "class", "value": {"hp": 5}},
        {"name": "list", "type": "list", "value": [{"type": "float", "value": 1}, {"type": "string", "value": "x"}]}]}"##;
    with_device(|device| {
        let files: &Files<'_> = &[
            ("maps/a.tmx", xml.as_bytes()),
            ("maps/b.tmj", json.as_bytes()),
            ("maps/tiles.png", &png(TILES)),
        ];
        let (a, b): (TileMap, TileMap) = (load(device, files)?, load(device, &files[1..])?);
        let all = a.properties();
        assert_eq!(all, b.properties());
        assert_eq!(
            (all.bool("b"), all.int("i"), all.float("f"), all.int("f")),
            (Some(true), Some(-3), Some(2.0), None)
        );
        assert_eq!(
            ["s", "file", "o"].map(|name| all.string(name)),
            [Some("a &\nb"), Some("music/a.ogg"), Some("7")]
        );
        assert_eq!((all.color("c"), all.get("unset")), (Some(Color::rgba(255, 0, 0, 128)), None));
        assert!(
            matches!(all.get("class"), Some(Property::Class(members)) if members.int("hp") == Some(5))
        );
        assert_eq!(
            all.get("list"),
            Some(&Property::List(vec![Property::Float(1.0), Property::String("x".into())]))
        );
        Ok(())
    })
}

pub const TEMPLATE: &str = r#"<template><tileset firstgid="5" source="things.tsx"/>
    <object name="chest" gid="9" width="4" height="2"><properties><property name="gold" type="int" value="1"/>
    <property name="lock" value="iron"/></properties></object></template>"#;
pub const THINGS: &str = r#"<tileset name="things" tilewidth="2" tileheight="2" objectalignment="topright"><image source="tiles.png"/>
    <tile id="4" type="loot"><properties><property name="gold" type="int" value="0"/><property name="heavy" type="bool" value="true"/></properties>
    <objectgroup><object x="1" y="0" width="1" height="2"/></objectgroup></tile></tileset>"#;
pub const OBJECTS: &str = r#"<group offsetx="1"><objectgroup name="things">
    <object id="1" template="chest.tx" x="3" y="0"><properties><property name="gold" type="int" value="9"/></properties></object>
    <object id="2" class="zone" x="10" y="20" width="4" height="2" rotation="90"><ellipse/></object>
    <object id="3" x="1" y="1"><polyline points="0,0 3,-4.5"/></object>
    <object id="4"><text>Hello</text></object></objectgroup></group>"#;

#[test]
fn an_object_inherits_from_its_template_and_its_tile() -> Result<()> {
    let text = tmx(SIZE, OBJECTS);
    with_device(|device| {
        let files: &Files<'_> = &[
            ("map.tmx", text.as_bytes()),
            ("tiles.png", &png(TILES)),
            ("chest.tx", TEMPLATE.as_bytes()),
            ("things.tsx", THINGS.as_bytes()),
        ];
        let map: TileMap = load(device, files)?;
        assert_eq!(map_picture(device, [5, 2], &map)?, "RRGG. BBWW.");
        let [chest, zone, path, sign] = map.layer("things")?.objects() else {
            panic!("not four objects")
        };
        assert_eq!(
            (&*chest.name, &*chest.class, chest.tile),
            ("chest", "loot", Some(map.find_tile("loot")?))
        );
        let own = &chest.properties;
        assert_eq!(
            (own.int("gold"), own.string("lock"), own.bool("heavy")),
            (Some(9), Some("iron"), Some(true))
        );
        assert_eq!(
            map.tile_info(Tile::new(1, 4)?).map(|info| info.shapes[0].bounds()),
            Some([Vec2::X, vec2(2.0, 2.0)])
        );
        assert_eq!((&*zone.class, &zone.shape), ("zone", &ObjectShape::Ellipse));
        assert_eq!(zone.bounds().map(Vec2::round), [vec2(9.0, 20.0), vec2(11.0, 24.0)]);
        assert_eq!(path.bounds(), [vec2(2.0, -3.5), vec2(5.0, 1.0)]);
        assert_eq!(sign.shape, ObjectShape::Text("Hello".into()));
        Ok(())
    })
}

#[test]
fn cells_lie_where_each_orientation_puts_them_and_are_found_again() -> Result<()> {
    // The top left of the cell (1, 3), and the bottom right of a map of 3×4 cells of 32×16 pixels.
    let cases = [
        ("orientation='orthogonal'", vec2(32.0, 48.0), vec2(96.0, 64.0)),
        ("orientation='isometric'", vec2(16.0, 32.0), vec2(112.0, 56.0)),
        ("orientation='oblique' skewx='4' skewy='2'", vec2(48.0, 50.0), vec2(112.0, 70.0)),
        (
            "orientation='staggered' staggeraxis='y' staggerindex='odd'",
            vec2(48.0, 24.0),
            vec2(112.0, 40.0),
        ),
        (
            "orientation='staggered' staggeraxis='x' staggerindex='even'",
            vec2(16.0, 48.0),
            vec2(64.0, 72.0),
        ),
        (
            "orientation='hexagonal' staggeraxis='x' staggerindex='odd' hexsidelength='16'",
            vec2(24.0, 56.0),
            vec2(80.0, 72.0),
        ),
        (
            "orientation='hexagonal' staggeraxis='y' staggerindex='even' hexsidelength='8'",
            vec2(32.0, 36.0),
            vec2(112.0, 52.0),
        ),
    ];
    with_device(|device| {
        for (attributes, corner, end) in cases {
            let text =
                format!("<map width='3' height='4' tilewidth='32' tileheight='16' {attributes}/>");
            let map = load_map(device, &text)?;
            let grid = map.grid();
            assert_eq!(
                (grid.cell_corner(ivec2(1, 3)), map.bounds()[1]),
                (corner, end),
                "{attributes}"
            );
            for cell in (0..49).map(|at| ivec2(at % 7, at / 7) - 3) {
                for away in [
                    Vec2::ZERO,
                    vec2(15.0, 0.0),
                    vec2(-15.0, 0.0),
                    vec2(0.0, 7.5),
                    vec2(0.0, -7.5),
                    vec2(7.0, 3.5),
                ] {
                    assert_eq!(
                        grid.cell_at(grid.cell_center(cell) + away),
                        cell,
                        "{attributes} {away}"
                    );
                }
            }
        }
        let text =
            "<map width='3' height='4' tilewidth='32' tileheight='16' orientation='isometric'>
            <objectgroup><object x='16' y='48' width='16' height='16'/></objectgroup></map>";
        let map = load_map(device, text)?;
        assert_eq!(map.layer(0)?.objects()[0].bounds(), [vec2(16.0, 32.0), vec2(48.0, 48.0)]);
        Ok(())
    })
}

#[test]
fn a_bad_map_is_refused_with_the_file_the_place_and_the_cause() -> Result<()> {
    let good = tmx(SIZE, &layer("name='ground'", "1,2,3,4"));
    let bomb = format!("encoding='base64' compression='zlib'>{}", base64(&zlib(&[0; 100_000])));
    with_device(|device| {
        for (from, to, cause) in [
            ("1,2,3,4", "1,2,3", "\"ground\": the layer data has 3 cells, not 4"),
            ("1,2,3,4", "1,2;3,4", "\"2;3\", which is not a tile id"),
            (
                "1,2,3,4",
                "1,2,3,6",
                "\"ground\": the tileset \"tiles\" has no tile 5 among its 5 tiles",
            ),
            ("1,2,3,4", "1,2,3,999999", "the cell [1, 1]"),
            ("encoding=\"csv\">1,2,3,4", &*bomb, "more than the expected 4 cells"),
            (
                "encoding=\"csv\">1,2,3,4",
                "encoding='base64' compression='lzma'>AAAA",
                "\"lzma\" is unknown",
            ),
            ("csv", "morse", "\"morse\" is unknown"),
            (
                SIZE,
                "width='100000' height='100000'",
                "a total of 10000000000 cells is over the limit of 268435456",
            ),
            (SIZE, "width='-2' height='2'", "`width` is \"-2\""),
            (SIZE, "width='2' height='2' orientation='round'", "\"round\" is unknown"),
            ("name='ground'", "opacity='NaN'", "`opacity` is \"NaN\""),
            ("tiles.png", "gone.png", "the image \"gone.png\""),
            ("tiles.png", "../outside.png", "outside"),
            ("</map>", "", "truncated"),
            ("</layer>", "\n</player>", "line 2"),
            ("<data", &"<group>".repeat(100_000), "limit of 128"),
            (&*good, "", "empty"),
            (&*good, "{\"frames\": []}", "neither a Tiled map nor an LDtk project"),
            (&*good, THINGS, "contains a \"tileset\""),
        ] {
            assert_refused(load_map(device, &good.replace(from, to)), &["map.tmx", cause]);
        }
        Ok(())
    })
}

#[test]
fn hexagons_with_an_odd_side_lie_as_in_the_version_that_saved_them() -> Result<()> {
    with_device(|device| {
        // Tips of 8 pixels, or of 7 once the width is rounded down to 30.
        for (version, pitch) in [("1.11.2", 23.0), ("1.10.1", 23.0), ("1.10.0", 22.0), ("", 22.0)] {
            let text = format!(
                "<map tiledversion='{version}' width='20' height='1' tilewidth='31' tileheight='27'
                orientation='hexagonal' staggeraxis='x' hexsidelength='15'/>"
            );
            let corner = load_map(device, &text)?.grid().cell_corner(ivec2(11, 0));
            assert_eq!(corner, vec2(11.0 * pitch, 13.0), "{version}");
        }
        Ok(())
    })
}

//! LDtk's projects, and worlds.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Vec2, ivec2, vec2};
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;

pub const PROJECT: &str = r##"{"jsonVersion": "9.0", "defaultGridSize": 2, "levels": [],
    "defs": {"layers": [{"uid": 1, "intGridValues": [{"value": 3, "identifier": "wall"}]}, {"uid": 2, "parallaxFactorX": 0.5}],
        "tilesets": [{"uid": 7, "identifier": "Tiles", "relPath": "tiles.png", "tileGridSize": 2,
            "enumTags": [{"enumValueId": "Lava", "tileIds": [1]}], "customData": [{"tileId": 1, "data": "hot"}]},
            {"uid": 8, "identifier": "Internal_Icons", "relPath": null}]},
    "worlds": [{"identifier": "Earth", "worldLayout": "LinearHorizontal", "levels": [
        {"identifier": "Start", "iid": "a", "pxWid": 6, "pxHei": 2, "worldX": -1, "worldY": -1, "__bgColor": "#0000FF",
         "fieldInstances": [{"__identifier": "gravity", "__type": "Float", "__value": 2}], "layerInstances": [
            {"__identifier": "Things", "__type": "Entities", "__gridSize": 2, "__pxTotalOffsetX": 10, "entityInstances": [
                {"__identifier": "Door", "iid": "d", "px": [3, 2], "width": 2, "height": 4, "__pivot": [0.5, 1], "fieldInstances": [
                    {"__identifier": "path", "__type": "Array<Point>", "__value": [{"cx": 1, "cy": 0}, null]},
                    {"__identifier": "key", "__type": "EntityRef", "__value": {"entityIid": "k"}},
                    {"__identifier": "note", "__type": "String", "__value": null}]}]},
            {"__identifier": "Walls", "__type": "IntGrid", "layerDefUid": 1, "__gridSize": 2, "__cWid": 3, "intGridCsv": [0, 3, 0],
             "__tilesetDefUid": 7, "autoLayerTiles": [
                {"px": [0, 0], "src": [0, 0]}, {"px": [0, 0], "src": [8, 0], "f": 3}, {"px": [3, 1], "src": [4, 0]},
                {"px": [2, 0], "src": [2, 0]}, {"px": [4, 0], "src": [90, 0]}]}]},
        {"identifier": "Far", "externalRelPath": "world/Far.ldtkl", "layerInstances": null}]}]}"##;

pub const FAR: &str = r#"{"identifier": "Far", "pxWid": 8, "pxHei": 4, "bgRelPath": "tiles.png",
    "__bgPos": {"topLeftPx": [1, 2], "scale": [2, 1], "cropRect": [1.5, 0, 3, 1]}, "layerInstances": [
    {"__identifier": "Hills", "__type": "Tiles", "layerDefUid": 2, "__gridSize": 2, "__opacity": 0.5, "__tilesetDefUid": 7,
     "gridTiles": [{"px": [2, 0], "src": [6, 0], "a": 0.5}]}]}"#;

fn load_project(device: &mut GraphicsDevice, text: &str) -> Result<MapWorld> {
    load(
        device,
        &[
            ("world.ldtk", text.as_bytes()),
            ("world/Far.ldtkl", FAR.as_bytes()),
            ("tiles.png", &png(TILES)),
        ],
    )
}

#[test]
fn stacked_and_shifted_tiles_keep_their_order() -> Result<()> {
    with_device(|device| {
        let mut map = load_project(device, PROJECT)?.map("Start")?.clone();
        assert_eq!(map_picture(device, [6, 3], &map)?, "WBGG.. GRGGB. ...BB.");
        let top = map.layer("Walls")?.tile(ivec2(0, 0));
        assert_eq!(top, Some(Tile::new(0, 4)?.with_horizontal_flip(true).with_vertical_flip(true)));
        map.set_tile("Walls", ivec2(1, 0), None)?;
        assert_eq!(map_picture(device, [6, 3], &map)?, "WB.... GR.... ......");
        Ok(())
    })
}

#[test]
fn entities_fields_and_values_are_data() -> Result<()> {
    with_device(|device| {
        let world = load_project(device, PROJECT)?;
        let mut map = world.map("a")?.clone();
        assert_eq!(
            (map.class(), map.background(), map.properties().float("gravity")),
            ("Earth", Some(Color::BLUE), Some(2.0))
        );
        assert_eq!(world.map("Far")?.world_position(), vec2(6.0, 0.0));
        map.set_value("Walls", ivec2(2, 0), 9)?;
        let walls = map.layer("Walls")?;
        assert_eq!(
            ([1.0, 3.0, 5.0].map(|x| walls.value_at(vec2(x, 1.0))), walls.properties().int("wall")),
            ([0, 3, 9], Some(3))
        );
        let old =
            PROJECT.replace("[0, 3, 0]", r#"[-1, 2, -1], "intGrid": [{"coordId": 1, "v": 2}]"#);
        assert_eq!(load_project(device, &old)?.map("a")?.layer("Walls")?.value(ivec2(1, 0)), 3);
        let lava = &map.tilesets()[0].info(1).properties;
        assert_eq!((lava.bool("Lava"), lava.string("data")), (Some(true), Some("hot")));
        let door = map.objects().next().expect("there is one");
        assert_eq!((&*door.class, door.bounds()), ("Door", [vec2(12.0, -2.0), vec2(14.0, 2.0)]));
        assert_eq!(
            door.properties.get("path"),
            Some(&Property::List(vec![Property::Point(vec2(13.0, 1.0))]))
        );
        assert_eq!((door.properties.string("key"), door.properties.get("note")), (Some("k"), None));
        Ok(())
    })
}

#[test]
fn a_background_is_cropped_through_texels_and_a_far_layer_shrinks() -> Result<()> {
    with_device(|device| {
        let world = load_project(device, PROJECT)?;
        let drawn = render(device, [8, 3], point_sampled(), |batch| {
            world.map("Far")?.draw(batch, MapOptions::new())
        })?;
        // At half its size the tile is at 1, and it follows the view's middle at 4 by half.
        assert_eq!(letters(&drawn, 8), "...?.... ........ .RGGGGB.");
        assert_near(&drawn[3..4], &[Color::WHITE * 0.25], 1);
        Ok(())
    })
}

#[test]
fn a_world_of_tiled_places_its_maps() -> Result<()> {
    let world = r#"{"type": "world", "maps": [{"fileName": "a.tmx", "x": 0, "y": 0}, {"fileName": "b.tmx", "x": 3, "y": 0}]}"#;
    let [a, b] = ["1", "2"].map(|id| tmx("width='1' height='1'", &layer("", id)));
    with_device(|device| {
        let files: &Files<'_> = &[
            ("all.world", world.as_bytes()),
            ("a.tmx", a.as_bytes()),
            ("b.tmx", b.as_bytes()),
            ("tiles.png", &png(TILES)),
        ];
        let world: MapWorld = load(device, files)?;
        let drawn = picture(device, [5, 1], |batch| {
            world.maps().iter().try_for_each(|map| {
                map.draw(batch, MapOptions::new().with_position(map.world_position()))
            })
        });
        assert_eq!((&*drawn?, world.map("b")?.world_position()), ("RR.GG", Vec2::X * 3.0));
        Ok(())
    })
}

#[test]
fn a_bad_project_is_refused_with_the_file_the_place_and_the_cause() -> Result<()> {
    with_device(|device| {
        for (from, to, cause) in [
            (
                r#""px": [3, 1]"#,
                r#""px": [3]"#,
                "\"Start\": the layer \"Walls\": `px` has 1 numbers",
            ),
            ("[0, 3, 0]", "[0, 70000, 0]", "70000 is over the limit of 65535"),
            (r#""__tilesetDefUid": 7"#, r#""__tilesetDefUid": 8"#, "built-in icons"),
            ("world/Far", "world/Near", "Near.ldtkl"),
            ("null}]}]}", "null}]}]", "not valid JSON"),
        ] {
            assert_refused(
                load_project(device, &PROJECT.replace(from, to)),
                &["world.ldtk", cause],
            );
        }
        let files: &Files<'_> = &[
            ("world.ldtk", PROJECT.as_bytes()),
            ("world/Far.ldtkl", FAR.as_bytes()),
            ("tiles.png", &png(TILES)),
        ];
        assert_refused(load::<TileMap>(device, files), &["2 levels", "MapWorld"]);
        Ok(())
    })
}

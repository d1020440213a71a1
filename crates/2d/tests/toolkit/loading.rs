//! Archives, the background, reloading, and damage anywhere in a file.

use std::io::{Cursor, Write};
use std::path::Path;

use cna_llgl::anyhow::Result;
use cna_llgl::content::{Content, ContentSource};
use cna_llgl::glam::Vec2;
use cna_llgl::*;
use cna_llgl_2d::*;

use crate::support::*;
use crate::{atlases, ldtk, tiled};

const MAP: &str = "<map width='1' height='1' tilewidth='2' tileheight='2'><tileset firstgid='1' source='../things.tsx'/>
    <layer><data encoding='csv'>1</data></layer></map>";

#[test]
fn maps_load_from_an_archive_in_the_background_and_share_their_tileset() -> Result<()> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let files: &Files<'_> = &[
        ("Maps/a.tmx", MAP.as_bytes()),
        ("Maps/b.tmx", MAP.as_bytes()),
        ("things.tsx", tiled::THINGS.as_bytes()),
        ("Tiles.PNG", &png(TILES)),
    ];
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    let mut content =
        Content::from_source(ContentSource::from_zip_bytes(archive.finish()?.into_inner())?);
    with_device(|device| {
        content.preload::<TileMap>(device, "maps/a")?;
        content.wait(device);
        assert!(content.get::<TileMap>("maps/a")?.is_some());
        let (a, b): (TileMap, TileMap) =
            (content.load(device, "maps/a")?, content.load(device, "maps/b")?);
        assert_eq!(map_picture(device, [2, 1], &a)?, "RR");
        assert_eq!(
            a.tilesets()[0].frame(0, 0.0)?.texture(),
            b.tilesets()[0].frame(0, 0.0)?.texture()
        );
        Ok(())
    })
}

#[test]
fn saving_an_image_reloads_the_map_and_the_atlas_that_use_it() -> Result<()> {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("reload-2d-{}", std::process::id()));
    std::fs::create_dir_all(folder.join("maps"))?;
    let save = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes);
    save("maps/a.tmx", MAP.as_bytes())?;
    save("things.tsx", tiled::THINGS.as_bytes())?;
    save("loose.json", br#"{"images": ["tiles.png"]}"#)?;
    save("tiles.png", &png(TILES))?;
    with_device(|device| {
        let content = &mut Content::new(&folder)?;
        let shown = |content: &mut Content, device: &mut GraphicsDevice| {
            let (map, atlas): (TileMap, Atlas) =
                (content.load(device, "maps/a")?, content.load(device, "loose")?);
            picture(device, [3, 1], |batch| {
                map.draw(batch, MapOptions::new())
                    .and(atlas.frame("tiles")?.draw(batch, Vec2::X * 2.0))
            })
        };
        assert_eq!(shown(content, device)?, "RRR");
        save("tiles.png", &png("YC YC"))?;
        content.reload_changed(device).into_iter().try_for_each(|(_, outcome)| outcome)?;
        assert_eq!(shown(content, device)?, "YCY");
        save("maps/a.tmx", b"<map")?;
        assert!(matches!(&content.reload_changed(device)[..], [(_, Err(_))]));
        assert_eq!(shown(content, device)?, "YCY");
        Ok(())
    })?;
    Ok(std::fs::remove_dir_all(folder)?)
}

#[test]
fn any_number_may_be_extreme_and_nothing_panics() -> Result<()> {
    let objects = tmx(
        "width='1' height='1' orientation='hexagonal' hexsidelength='1'",
        &(layer("offsetx='1' parallaxy='2'", "1") + tiled::OBJECTS),
    );
    let texts = [
        ("map.tmx", &*objects),
        ("chest.tx", tiled::TEMPLATE),
        ("things.tsx", tiled::THINGS),
        ("world.ldtk", ldtk::PROJECT),
        ("world/Far.ldtkl", ldtk::FAR),
        ("sheet.json", atlases::FRAMES),
    ];
    let image = png("RRGGBBWWRG RRGGBBWWBW KKKKKKKKKK");
    let (mut loaded, mut refused) = (0, 0);
    with_device(|device| {
        for (index, (_, text)) in texts.into_iter().enumerate() {
            let digits = text.match_indices(|letter: char| letter.is_ascii_digit());
            for ((at, _), value) in digits
                .flat_map(|digit| ["0", "-1", "999999999", "1e-30"].map(|value| (digit, value)))
            {
                let changed = format!("{}{value}{}", &text[..at], &text[at + 1..]);
                let mut files = texts.map(|(name, text)| (name, text.as_bytes())).to_vec();
                files[index].1 = changed.as_bytes();
                files.extend([("tiles.png", &*image), ("sheet.png", &*image)]);
                let mut content = content(&files);
                let maps = match index {
                    0..3 => content.load::<TileMap>(device, "map").map(|map| vec![map]),
                    3..5 => {
                        content.load::<MapWorld>(device, "world").map(|world| world.maps().to_vec())
                    }
                    _ => content.load::<Atlas>(device, "sheet").map(|_| Vec::new()),
                };
                let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
                match maps {
                    Ok(maps) => maps
                        .iter()
                        .try_for_each(|map| map.draw(&mut batch, MapOptions::new()))
                        .map(|()| loaded += 1)?,
                    // `Content` turns a loader's panic into this.
                    Err(error) if error.to_string().contains("panicked") => {
                        panic!("{error}\n{changed}")
                    }
                    Err(_) => refused += 1,
                }
            }
        }
        Ok(())
    })?;
    assert!(loaded > 100 && refused > 100, "{loaded} were loaded and {refused} refused");
    Ok(())
}

//! Loading again what has changed.

use std::time::{Duration, SystemTime};

use cna_llgl::content::{Content, XnaModel};
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::manager::{color_of, gltf, positions};
use crate::models::{basic, model};
use crate::writer::*;

/// A file's time is coarse, so each version gets one of its own.
fn change(content: &Content, name: &str, bytes: &[u8], version: u64) {
    write(content.root(), name, bytes);
    let file = std::fs::File::options().write(true).open(content.root().join(name)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(version)).unwrap();
}

#[test]
fn a_file_that_changes_is_loaded_again() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let files = [
        ("wood.png", png(1, Color::RED)),
        ("door.xnb", model(basic("wood")).plain()),
        ("title.xnb", xnb().string("one").plain()),
    ];
    let content = &mut content("reload", &files);
    let wood: Texture2D = content.load(device, "wood")?;
    content.load::<XnaModel>(device, "door")?;
    content.load::<String>(device, "title")?;
    assert_eq!(content.reload_changed(device), []);

    change(content, "wood.png", &png(1, Color::BLUE), 1);
    change(content, "title.xnb", &xnb().string("two").plain(), 1);
    assert_eq!(
        content.reload_changed(device),
        ["title", "wood", "door"].map(|name| (name.to_owned(), Ok(())))
    );
    assert_eq!(
        (color_of(device, &wood), content.load(device, "title")),
        (Color::BLUE, Ok("two".to_owned()))
    );

    change(content, "wood.png", &png(1, Color::LIME)[..30], 2);
    let [(_, outcome)] = content.reload_changed(device).try_into().unwrap();
    assert_refused(outcome, ErrorKind::Content, "wood.png: the PNG image is truncated");
    assert_eq!(
        (content.reload_changed(device), content.load(device, "wood")),
        (vec![], Ok(wood.clone()))
    );

    change(content, "wood.png", &png(2, Color::LIME), 3);
    assert_eq!(content.reload_changed(device).len(), 2);
    let mut door: XnaModel = content.load(device, "door")?;
    let wider = door.stock_effects_mut().next().unwrap().texture_mut().clone().unwrap();
    assert_eq!((wider.width(), color_of(device, &wood)), (2, Color::BLUE));
    Ok(())
}

/// Each reloaded name, and whether that went well.
#[track_caller]
fn assert_reloads(device: &mut GraphicsDevice, content: &mut Content, expected: &[(&str, bool)]) {
    let outcomes = content.reload_changed(device);
    let seen: Vec<_> = outcomes.iter().map(|(name, outcome)| (&**name, outcome.is_ok())).collect();
    assert_eq!(seen, expected, "{outcomes:?}");
}

#[test]
fn an_asset_keeps_the_options_that_it_was_asked_for_under() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let glass = |red: u8| Color::rgba(red, 200, 200, 51);
    let files = [
        ("mask.png", png(2, glass(1))),
        ("pane.png", png(2, glass(1))),
        ("new.png", png(2, glass(2))),
        ("window.xnb", model(basic("pane")).plain()),
        ("number.xnb", xnb().object("Game.Number").plain()),
    ];
    let content = &mut content("reload-options", &files);
    content.set_image_options(
        ImageOptions::new().with_alpha(TextureAlpha::Straight).with_mipmaps(true),
    );
    content.readers_mut().add("Game.Number", |_| Ok(1));
    let mask: Texture2D = content.load(device, "mask")?;
    content.load::<i32>(device, "number")?;
    content.preload::<XnaModel>(device, "window")?;
    content.set_image_options(ImageOptions::new());
    content.readers_mut().add("Game.Number", |_| Ok(2));
    content.wait(device);

    change(content, "mask.png", &png(2, glass(2)), 1);
    change(content, "window.xnb", &model(basic("new")).plain(), 1);
    change(content, "number.xnb", &files[4].1, 1);
    assert_reloads(device, content, &[("mask", true), ("number", true), ("window", true)]);
    assert_eq!(content.get("number")?, Some(1));
    for (name, red) in [("mask", 2), ("pane", 1), ("new", 2)] {
        let texture: Texture2D = content.get(name)?.unwrap();
        assert_eq!((color_of(device, &texture), texture.level_count()), (glass(red), 2), "{name}");
    }
    assert_eq!(content.get("mask")?, Some(mask));
    Ok(())
}

#[test]
fn a_reload_that_failed_is_tried_again_when_what_it_lacked_is_there() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let files = [
        ("a.bin", positions(1.0)),
        ("ship.gltf", gltf("a.bin")),
        ("wood.png", png(1, Color::RED)),
        ("door.xnb", model(basic("wood")).plain()),
    ];
    let content = &mut content("reload-again", &files);
    content.load::<Model>(device, "ship")?;
    content.load::<XnaModel>(device, "door")?;
    let both = |is_ok: bool| [("ship", is_ok), ("door", is_ok)];

    change(content, "ship.gltf", &gltf("new/b.bin"), 1);
    change(content, "door.xnb", &model(basic("new/oak")).plain(), 1);
    assert_reloads(device, content, &both(false));
    assert_reloads(device, content, &[]);
    change(content, "New/B.bin", &[0], 1);
    change(content, "New/Oak.png", &[0], 1);
    assert_reloads(device, content, &both(false));
    change(content, "New/B.bin", &positions(2.0), 2);
    change(content, "New/Oak.png", &png(1, Color::BLUE), 2);
    assert_reloads(device, content, &both(true));
    assert_reloads(device, content, &[]);
    let ship: Model = content.load(device, "ship")?;
    assert_eq!(ship.bounds(&ship.rest_pose())?.max.x, 2.0);
    Ok(())
}

#[test]
fn an_asset_follows_its_name_to_another_file() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content("reload-moves", &[("hero.png", png(1, Color::RED))]);
    let hero: Texture2D = content.load(device, "hero")?;
    let built = xnb().dot(Color::LIME).plain();
    let remove = |content: &Content, name| std::fs::remove_file(content.root().join(name)).unwrap();

    change(content, "Hero.xnb", &built, 1);
    assert_reloads(device, content, &[("hero", true)]);
    assert_eq!(color_of(device, &hero), Color::LIME);
    remove(content, "Hero.xnb");
    remove(content, "hero.png");
    assert_reloads(device, content, &[("hero", false)]);
    change(content, "hero.png", &png(1, Color::BLUE), 2);
    assert_reloads(device, content, &[("hero", true)]);
    assert_eq!(color_of(device, &hero), Color::BLUE);

    // Two names of one file part ways.
    assert_eq!(content.load::<Texture2D>(device, "hero.png")?, hero);
    change(content, "hero.xnb", &built, 3);
    assert_reloads(device, content, &[("hero.png", true), ("hero", true)]);
    let other = content.get("hero")?.unwrap();
    assert_eq!([&hero, &other].map(|own| color_of(device, own)), [Color::BLUE, Color::LIME]);
    Ok(())
}

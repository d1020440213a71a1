//! Loading on other threads.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use cna_llgl::content::XnaModel;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::manager::color_of;
use crate::models::{basic, model};
use crate::writer::*;

#[test]
fn an_update_with_no_budget_uploads_one_asset_at_most() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content("spread", &[]);
    for i in 0..30 {
        write(content.root(), &format!("{i}.png"), &png(1, Color::rgb(i, 0, 0)));
        content.preload::<Texture2D>(device, &i.to_string())?;
        content.preload::<Texture2D>(device, &i.to_string())?;
    }
    assert_eq!(content.get::<Texture2D>("7")?, None);
    let mut loaded = 0;
    while loaded < 30 {
        let progress = content.update(device, Duration::ZERO);
        assert!(
            progress.loaded - loaded <= 1 && progress.loaded + progress.pending == 30,
            "{progress:?}"
        );
        assert_eq!(progress.fraction(), progress.loaded as f32 / 30.0);
        loaded = progress.loaded;
    }
    let seventh = content.get("7")?.unwrap();
    assert_eq!(color_of(device, &seventh), Color::rgb(7, 0, 0));
    assert_refused(content.get::<Texture2D>("31"), ErrorKind::InvalidOperation, "31");
    Ok(())
}

#[test]
fn a_panic_in_a_loader_is_that_assets_error_alone() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content("panic", &[("green.png", png(1, Color::LIME))]);
    content.readers_mut().add::<i32>("Game.Bad", |_| panic!("on purpose"));
    for i in 0..5 {
        write(content.root(), &format!("bad{i}.xnb"), &xnb().object("Game.Bad").plain());
        content.preload::<i32>(device, &format!("bad{i}"))?;
    }
    content.preload::<Texture2D>(device, "missing")?;
    content.preload::<Texture2D>(device, "green")?;
    let progress = content.wait(device);
    assert_eq!(
        (progress.loaded, progress.failed, progress.pending, content.failures().count()),
        (1, 6, 0, 6)
    );
    for i in 0..5 {
        let words = format!("bad{i}.xnb: the reader of Game.Bad: it panicked (on purpose)");
        assert_refused(content.get::<i32>(&format!("bad{i}")), ErrorKind::Content, &words);
    }
    assert_refused(content.get::<Texture2D>("missing"), ErrorKind::Content, "missing");
    let green = content.get("green")?.unwrap();
    assert_eq!(color_of(device, &green), Color::LIME);
    Ok(())
}

#[test]
fn models_wait_for_the_texture_that_they_share() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let door = |texture: &str| model(basic(texture)).plain();
    let files = [
        ("a.xnb", door("wood")),
        ("b.xnb", door("wood")),
        ("c.xnb", door("oak")),
        ("wood.png", png(1, Color::RED)),
    ];
    let content = &mut content("needs", &files);
    ["a", "b", "c"].into_iter().try_for_each(|name| content.preload::<XnaModel>(device, name))?;
    let progress = content.wait(device);
    assert_eq!((progress.loaded, progress.failed), (3, 2));
    for name in ["a", "b"] {
        let mut model: XnaModel = content.get(name)?.unwrap();
        assert_eq!(*model.stock_effects_mut().next().unwrap().texture_mut(), content.get("wood")?);
    }
    assert_refused(content.get::<XnaModel>("c"), ErrorKind::Content, r#"c.xnb: there is no "oak""#);
    Ok(())
}

#[test]
fn the_game_goes_on_while_a_file_is_slow_and_can_give_it_up() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content(
        "slow",
        &[("slow.xnb", xnb().object("Game.Slow").plain()), ("red.png", png(1, Color::RED))],
    );
    let (release, gate) = mpsc::channel::<i32>();
    let gate = Mutex::new(gate);
    content.readers_mut().add("Game.Slow", move |_| Ok(gate.lock().unwrap().recv()?));
    content.preload::<i32>(device, "slow")?;
    content.preload::<Texture2D>(device, "red")?;
    assert!(content.update(device, Duration::MAX).pending > 0);
    let red: Texture2D = content.load(device, "red")?;
    content.unload::<i32>("slow");
    release.send(1).unwrap();
    assert_eq!((content.wait(device).loaded, content.get("red")?), (1, Some(red)));
    assert_refused(content.get::<i32>("slow"), ErrorKind::InvalidOperation, "slow");
    Ok(())
}

#[test]
fn every_call_takes_any_name_of_an_asset() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let glass = Color::rgba(255, 0, 0, 51);
    let content = &mut content("aliases", &[("Art/a.png", png(1, glass)), ("b.png", vec![1])]);
    for name in ["art/a", "Art/A.png", "b", "c"] {
        content.preload::<Texture2D>(device, name)?;
    }
    assert_eq!(content.get::<Texture2D>(r"ART\A")?, None);
    content.unload::<Texture2D>("art/a.PNG");
    assert_refused(content.get::<Texture2D>("art/a"), ErrorKind::InvalidOperation, "art/a");

    // What was read for the cancelled request is not taken for this one.
    content.set_image_options(ImageOptions::new().with_alpha(TextureAlpha::Straight));
    content.preload::<Texture2D>(device, "art/a")?;
    content.preload::<Texture2D>(device, "ART/a")?;
    let progress = content.wait(device);
    assert_eq!((progress.loaded, progress.failed), (1, 2));
    let texture = content.get("./Art/A")?.unwrap();
    assert_eq!(color_of(device, &texture), glass);
    assert_refused(content.get::<Texture2D>("B.png"), ErrorKind::Content, "b.png");
    assert_refused(content.get::<Texture2D>("C"), ErrorKind::Content, "there is no");
    Ok(())
}

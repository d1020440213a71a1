//! Songs, and their players.

use crate::*;

fn song(rate: u32, samples: impl Iterator<Item = f32>) -> Song {
    let data: Vec<u8> = samples.flat_map(f32::to_le_bytes).collect();
    Song::from_bytes(wav(3, 1, rate, 32, &data)).unwrap()
}

fn level(value: f32) -> Song {
    song(RATE, std::iter::repeat_n(value, 48_000))
}

#[test]
fn a_song_is_resampled_and_repeats_with_no_gap_until_it_is_told_not_to() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut player = MediaPlayer::new(&audio);
    player.set_repeating(true);
    player.play(&song(44_100, (0..22_050).map(|i| sine(200.0, 44_100, i))))?;
    let mut frames = mix(&mut mixer, 60_000);
    assert_eq!((player.state(), player.position().as_millis()), (SoundState::Playing, 250));
    player.set_repeating(false);
    frames.extend(mix(&mut mixer, 20_000));
    for (i, frame) in
        frames.into_iter().enumerate().filter(|(i, _)| *i > 1 && i.abs_diff(72_000) > 2)
    {
        assert_near(frame, [f32::from(i < 72_000) * sine(200.0, RATE, i); 2]);
    }
    assert_eq!((player.state(), player.position().as_millis()), (SoundState::Stopped, 0));
    Ok(())
}

#[test]
fn a_player_pauses_changes_songs_and_stops_with_no_click() -> Result<()> {
    let (audio, mut mixer) = offline();
    let mut player = MediaPlayer::new(&audio);
    player.play(&level(0.8))?;
    let mut frames = mix(&mut mixer, 4800);
    player.pause();
    frames.extend(mix(&mut mixer, 96_000));
    assert_eq!((player.state(), player.position().as_millis()), (SoundState::Paused, 110));
    assert_eq!(frames.last(), Some(&[0.0; 2]));
    player.resume();
    frames.extend(mix(&mut mixer, 4800));
    assert_near(*frames.last().unwrap(), [0.8; 2]);
    assert!(frames.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.002));

    player.pause();
    player.play(&level(0.3))?;
    assert_near(settled(&mut mixer), [0.3; 2]);
    player.stop();
    assert_eq!((player.state(), settled(&mut mixer)), (SoundState::Stopped, [0.0; 2]));
    player.play(&level(0.3))?;
    drop(player);
    assert_eq!(settled(&mut mixer), [0.0; 2]);
    Ok(())
}

#[test]
fn volumes_multiply_and_two_players_fade_into_each_other() -> Result<()> {
    let (audio, mut mixer) = offline();
    let [mut old, mut new] = [(); 2].map(|()| MediaPlayer::new(&audio));
    audio.set_master_volume(0.5).and(audio.set_effects_volume(0.0)).and(new.set_volume(0.0))?;
    old.play(&level(0.8)).and(new.play(&level(-0.4)))?;
    assert_near(mix(&mut mixer, 1)[0], [0.4; 2]);
    old.set_volume(0.75).and(new.set_volume(0.5)).and(audio.set_music_volume(0.5))?;
    assert_refused(old.set_volume(1.1), ErrorKind::OutOfRange, "1.1");
    assert_near(settled(&mut mixer), [0.25 * (0.6 - 0.2); 2]);
    Ok(())
}

#[test]
fn effects_cannot_crowd_songs_out_and_songs_have_a_limit() -> Result<()> {
    let (audio, mut mixer) = offline();
    let (silence, quiet) = (constant(0.0, 48_000), level(0.05));
    while silence.play(&audio) {}
    let mut players: Vec<MediaPlayer> = (0..17).map(|_| MediaPlayer::new(&audio)).collect();
    players[..16].iter_mut().try_for_each(|player| player.play(&quiet))?;
    assert_refused(players[16].play(&quiet), ErrorKind::OutOfRange, "limit of 16");
    players[0].play(&quiet)?;
    assert_near(settled(&mut mixer), [0.8; 2]);
    Ok(())
}

#[test]
fn a_song_whose_file_has_gone_is_refused_and_the_old_one_plays_on() -> Result<()> {
    let (audio, mut mixer) = offline();
    let path = files::save("gone.wav", &wav(1, 1, RATE, 16, &[0; 100]));
    let (gone, mut player) = (Song::from_file(&path)?, MediaPlayer::new(&audio));
    std::fs::remove_file(path).unwrap();
    player.play(&level(0.5))?;
    assert_refused(player.play(&gone), ErrorKind::Content, "gone.wav");
    assert_near(settled(&mut mixer), [0.5; 2]);
    Ok(())
}

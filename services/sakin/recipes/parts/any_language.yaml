# What the recipes for many languages share.
language:
  keep: []
  first_sample_size: null
  min_script_share: 0.5
  close_languages: [
    [id, ms, bjn, min], [hi, mr, awa, bho, hne, mag, mai], [sr, hr, bs], [nb, nn, da], [cs, sk], [zu, xh, nd, ss],
    [st, tn, nso], [zh, yue], [rw, rn], [bm, dyu]]
normalize:
  remove_stray_joiners: true
quality:
  split_unspaced: true
pii:
  kinds: [email, phone, ip, card, iban, ssn, my_number, secret, address]

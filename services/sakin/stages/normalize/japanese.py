"""What NFKC gets wrong or leaves undone in Japanese. Each step runs before it."""

import re
import unicodedata

_KANA, _KANJI = "ぁ-ゖァ-ヺｦ-ﾟ", "々〇\u3400-\u9fff"
# NFKC would make ASCII of the full-width tilde but keep the wave dash, though keyboards give either for one key.
_WAVES_AND_HYPHENS = dict.fromkeys("～〰∼⁓", "〜") | dict.fromkeys("‐‑‒⁃−－﹣", "-")
# Inside a katakana word, a dash was meant as a long vowel. Between two longer ones, it is a dash.
_DASHES = "‐−－―─"
_LONG_VOWEL = re.compile(f"[{_DASHES}](?<=[ァ-ヺ].)(?=[ァ-ヺ])(?!(?<=[ァ-ー]{{3}}.)[ァ-ー]{{3}})")
_SPACING_MARK = re.compile("[゛゜]")
_COMBINING = {"゛": "\u3099", "゜": "\u309a"}
_WESTERN_MARKS = {"，": "、", "．": "。"}
_ITERATION = re.compile(f"([{_KANA}])([ゝゞヽヾ]+)")
_OLD_AND_NEW = """
亞亜 惡悪 壓圧 圍囲 爲為 醫医 壹壱 榮栄 營営 驛駅 圓円 鹽塩 應応 櫻桜 假仮 價価 畫画 會会 壞壊 懷懐 繪絵 擴拡
覺覚 學学 樂楽 勸勧 歡歓 觀観 關関 氣気 歸帰 舊旧 據拠 擧挙 區区 驅駆 經経 輕軽 繼継 藝芸 缺欠 縣県 劍剣 險険
檢検 權権 獻献 驗験 嚴厳 效効 廣広 號号 國国 濟済 碎砕 雜雑 參参 殘残 絲糸 齒歯 兒児 辭辞 濕湿 實実 寫写 釋釈
壽寿 收収 從従 獸獣 縱縦 處処 將将 燒焼 稱称 證証 乘乗 條条 狀状 疊畳 讓譲 觸触 寢寝 眞真 盡尽 圖図 粹粋 醉酔
隨随 數数 聲声 靜静 專専 戰戦 淺浅 錢銭 雙双 壯壮 爭争 總総 莊荘 裝装 藏蔵 臟臓 屬属 續続 對対 體体 帶帯 滯滞
臺台 擇択 澤沢 擔担 單単 膽胆 團団 斷断 彈弾 遲遅 晝昼 蟲虫 廳庁 聽聴 鐵鉄 轉転 點点 傳伝 燈灯 當当 黨党 獨独
讀読 屆届 腦脳 廢廃 拜拝 賣売 麥麦 發発 髮髪 拔抜 濱浜 拂払 佛仏 竝並 變変 邊辺 寶宝 豐豊 萬万 滿満 默黙 譯訳
藥薬 與与 豫予 餘余 譽誉 樣様 來来 亂乱 覽覧 兩両 獵猟 禮礼 勵励 靈霊 齡齢 戀恋 爐炉 勞労 灣湾
"""
_NEW_FORMS = {ord(pair[0]): pair[1] for pair in _OLD_AND_NEW.split()}


def unify_marks(text: str) -> str:
    # Looking for one character is many times quicker than a pattern's scan.
    if any(dash in text for dash in _DASHES):
        text = _LONG_VOWEL.sub("ー", text)
    for mark, usual in _WAVES_AND_HYPHENS.items():
        if mark in text:
            text = text.replace(mark, usual)
    if any(mark in text for mark in _COMBINING):
        text = _SPACING_MARK.sub(_voice, text)
    for western, japanese in _WESTERN_MARKS.items():
        if western in text:
            # Only after Japanese: the point in ３．５ is a point.
            after_japanese = re.compile(f"{western}(?<=[{_KANA}{_KANJI}ー）」』].)")
            if len(after_japanese.findall(text)) > text.count(japanese):
                text = after_japanese.sub(japanese, text)
    return text


def _voice(mark: re.Match[str]) -> str:
    """か゛ becomes が. NFKC would put a space between the two."""
    joined = unicodedata.normalize("NFC", mark.string[mark.start() - 1 : mark.start()] + _COMBINING[mark[0]])
    return _COMBINING[mark[0]] if mark.start() and len(joined) == 1 else mark[0]


def expand_iteration_marks(text: str) -> str:
    """こゝろ becomes こころ, and いすゞ いすず."""

    def expand(found: re.Match[str]) -> str:
        plain = unicodedata.normalize("NFKD", found[1])[0]
        voiced = unicodedata.normalize("NFC", f"{plain}\u3099")
        return found[1] + "".join(voiced if mark in "ゞヾ" and len(voiced) == 1 else plain for mark in found[2])

    return _ITERATION.sub(expand, text)


def modernise_kanji(text: str) -> str:
    return text.translate(_NEW_FORMS)

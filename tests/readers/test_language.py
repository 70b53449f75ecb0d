import pytest

from kowairo.readers import from_text
from kowairo.readers.language import name_of

SAMPLES = {
    "French": "« Où vas-tu ? » demanda Marie.\n\n« Je vais au marché », répondit Paul. Il sortit.",
    "German": "„Wohin gehst du?“ fragte Anna.\n\n„Ich gehe zum Markt“, sagte Paul. Er ging.",
    "Spanish": "—¿Adónde vas? —preguntó María.\n\n—Voy al mercado —dijo Pablo, y salió de la casa.",
    "Italian": "«Dove vai?» chiese Maria.\n\n«Vado al mercato», disse Paolo, e uscì di casa.",
    "Portuguese": "— Aonde você vai? — perguntou Maria.\n\n— Vou ao mercado — disse Paulo. Ela "
    "não respondeu, e ficou olhando a chuva que caía sobre os telhados da cidade velha.",
    "Dutch": '"Waar ga je heen?" vroeg Marie.\n\n"Ik ga naar de markt," zei Paul. Hij ging weg.',
    "Russian": "— Куда ты идёшь? — спросила Мария.\n\n— На рынок, — сказал Павел. Она ничего "
    "не ответила и долго смотрела в окно, за которым шёл мелкий осенний дождь.",
    "Chinese": "“你去哪里？”玛丽问。\n\n“我去市场。”保罗说。",
    "Korean": '"어디 가니?" 마리가 물었다.\n\n"시장에 가요." 폴이 말했다.',
    "Japanese": "「はい」",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_few_lines_name_their_language(name):
    assert name_of(from_text(SAMPLES[name]).language) == name


@pytest.mark.parametrize(
    "text",
    [
        '"No."',
        "* * *",
        '"Is it locked?"\n\n"Try another handle."',
        "“Ah dinnae ken whit yer oan aboot,” said Rab. “Awa hame wi ye.”",
        "“Bonjour, mon ami, comment allez-vous ce matin?” said Pierre.\n\n“Très bien,” said Zoë.",
        "“Yes,” Ivan murmured.\n\n“No,” Olga answered.\n\n“Why?” Ivan demanded.\n\n“Go home.”",
        "NORA: Hello, Tom.\n\nTOM: Good morning, Nora. Nice day for a walk.",
        "“Did Robert ever land in Pevensey after all?” Dan went on.",
        "The sign said 出口, and we took it.",
    ],
)
def test_english_stays_english(text):
    assert from_text(text).language == "en"


def test_a_licence_does_not_make_a_book_english():
    licence = "*** END OF THE PROJECT GUTENBERG EBOOK ***\n\n" + "You may copy this.\n\n" * 50
    assert from_text(f"{SAMPLES['French']}\n\n{licence}").language == "fr"

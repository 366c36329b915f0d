from tests.contests.running import hall


def test_a_chat_hears_its_own_language_and_a_program_english(listen):
    news = listen(language="de")
    hall.started("swiss", ["Ann", "Bob"])
    told = news()
    assert "Paarungen für Open" in told.chat[0]
    assert "Runde 1" in told.chat[0]
    assert "Round 1" in str(told.events[0]["data"])

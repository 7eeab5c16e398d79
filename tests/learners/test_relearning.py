import fuzzykb


def test_a_learned_file_is_known_under_its_checksum(clinic):
    text = fuzzykb.learn(clinic).text
    bare = "\n".join(line.split(" usually ")[0] for line in text.splitlines())
    assert bare.startswith("# Checksum") and "usually" not in bare
    assert "usually" in fuzzykb.learn(clinic, start=fuzzykb.KnowledgeBase(bare), refit=True).text

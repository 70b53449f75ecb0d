import pytest

from kowairo.library.credits import Credit, is_same_author, settle_credits


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("H. G. Wells", "Wells, Herbert George, 1866-1946", True),
        ("Sir Arthur Conan Doyle", "A. CONAN DOYLE", True),
        ("Harriet Elizabeth Beecher Stowe", "Harriet Beecher Stowe", True),
        ("Emily Brontë", "emily  bronte", True),
        ("Emily Brontë", "Anne Brontë", False),
        ("John Smith", "James Smith", False),
        ("Anonymous", "Anonymous", False),
        ("", "", False),
    ],
)
def test_who_is_one_author(one, other, same):
    assert is_same_author(one, other) == is_same_author(other, one) == same


# Each row is a source, the title and author that it prints, and those that it is given.
SHELVES = {
    "author and title in the name": """
        Jane-Austen__Lady-Susan-s-Letters.txt | | | Lady Susan's Letters | Jane Austen
        Jane-Austen__Pride-and-Prejudice.txt | PRIDE | THE PRESS | Pride and Prejudice | Jane Austen
        Jane-Austen__Sanditon.txt | The Beach.] | | Sanditon | Jane Austen
        Jane-Austen__pg158.txt | EMMA; | JANE AUSTEN | Emma | Jane Austen
    """,
    "a folder for each author": """
        fiction/austen/a.txt | Emma | Jane Austen | Emma | Jane Austen
        fiction/austen/persuasion.txt | | | persuasion | Jane Austen
        fiction/Mary Shelley/mathilda.txt | | | mathilda | Mary Shelley
        fiction/stray.txt | | | stray |
    """,
    "the title first": """
        Silas Marner - George Eliot.txt | | | Silas Marner | George Eliot
        Adam Bede - George Eliot.txt | | | Adam Bede | George Eliot
        Jane Eyre by Charlotte Brontë.txt | | | Jane Eyre | Charlotte Brontë
    """,
    "folders that are not authors": """
        Summer Reading/a.txt | Kim | Rudyard Kipling | Kim | Rudyard Kipling
        Summer Reading/b.txt | | | b |
        Bronte/c.txt | Villette | Charlotte Brontë | Villette | Charlotte Brontë
        Bronte/d.txt | Agnes Grey | Anne Brontë | Agnes Grey | Anne Brontë
    """,
    "the book knows better than one name": """
        Second-Draft__Emma.txt | Emma | Jane Austen | Emma | Jane Austen
    """,
    "one spelling": """
        1.txt | Kipps | H. G. Wells | Kipps | H. G. Wells
        2.txt | Bealby | H. G. WELLS | Bealby | H. G. Wells
        3.txt | Marriage | Wells, Herbert George | Marriage | H. G. Wells
    """,
}


@pytest.mark.parametrize("shelf", SHELVES)
def test_credits_come_from_the_books_and_their_paths(shelf):
    lines = SHELVES[shelf].strip().splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    printed = {row[0]: Credit(*row[1:3]) for row in rows}
    assert settle_credits(printed) == {row[0]: Credit(*row[3:]) for row in rows}

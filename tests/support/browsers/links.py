"""Follow links in a browser."""


def follow(link):
    """Click a link, and wait until the new page has loaded. A bare click returns before the page's script has run."""
    with link.page.expect_navigation():
        link.click()

"""Drives the real window as a screen reader would, through AT-SPI.

Usage: drive.py press NAME | type LABEL TEXT | see TEXT | buttons | focus NAME | keys CHORD... | hold CHORD | double-click NAME
Each waits for its target, and exits 1 with what the window shows if it never comes.
"""

import sys
import time

import pyatspi

TIMEOUT = 30
PRESSABLE = {
    pyatspi.ROLE_PUSH_BUTTON, pyatspi.ROLE_TOGGLE_BUTTON, pyatspi.ROLE_COMBO_BOX, pyatspi.ROLE_CHECK_BOX,
    pyatspi.ROLE_RADIO_BUTTON, pyatspi.ROLE_MENU_ITEM, pyatspi.ROLE_RADIO_MENU_ITEM,
}
# The X server's codes for these keys.
KEYCODES = {"Ctrl": 37, "Enter": 36, "Esc": 9, "Space": 65, "Tab": 23, "Down": 116}


def walk(node):
    yield node
    for child in node:
        if child is not None:
            yield from walk(child)


def nodes():
    for app in pyatspi.Registry.getDesktop(0):
        if app is not None and app.name == "byleave-app":
            yield from walk(app)


def words(node):
    try:
        return node.name + " " + node.queryText().getText(0, -1)
    except NotImplementedError:
        return node.name


def wait(test):
    deadline = time.time() + TIMEOUT
    while time.time() < deadline:
        try:
            for node in nodes():
                if test(node):
                    return node
        except Exception:  # the page changed under the walk
            pass
        time.sleep(0.1)
    sys.exit("not found; the window shows:\n" + "\n".join(filter(str.strip, map(words, nodes()))))


def ready(node, name):
    return node.getRole() in PRESSABLE and node.name.startswith(name) and node.getState().contains(pyatspi.STATE_ENABLED)


def strike(chord, seconds):
    codes = [KEYCODES[key] for key in chord.split("+")]
    for code in codes:
        pyatspi.Registry.generateKeyboardEvent(code, None, pyatspi.KEY_PRESS)
    time.sleep(seconds)
    for code in reversed(codes):
        pyatspi.Registry.generateKeyboardEvent(code, None, pyatspi.KEY_RELEASE)
    time.sleep(0.2)


command, *arguments = sys.argv[1:]
if command == "press":
    wait(lambda n: ready(n, arguments[0])).queryAction().doAction(0)
elif command == "type":
    fields = (pyatspi.ROLE_ENTRY, pyatspi.ROLE_PASSWORD_TEXT)
    field = wait(lambda n: n.getRole() in fields and n.name == arguments[0])
    field.queryComponent().grabFocus()
    wait(lambda n: n == field and n.getState().contains(pyatspi.STATE_FOCUSED))
    pyatspi.Registry.generateKeyboardEvent(0, arguments[1], pyatspi.KEY_STRING)
    time.sleep(0.5)  # a password field does not say when the keys have arrived
elif command == "see":
    wait(lambda n: arguments[0] in words(n))
elif command == "buttons":
    wait(lambda n: ready(n, "Deny") or ready(n, "Skip"))
    print("\n".join(n.name for n in nodes() if n.getRole() in PRESSABLE))
elif command == "focus":
    target = wait(lambda n: ready(n, arguments[0]))
    target.queryComponent().grabFocus()
    wait(lambda n: n == target and n.getState().contains(pyatspi.STATE_FOCUSED))
elif command == "keys":
    for chord in arguments:
        strike(chord, 0)
elif command == "hold":
    strike(arguments[0], 2)
elif command == "double-click":
    box = wait(lambda n: ready(n, arguments[0])).queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    for _ in range(2):
        pyatspi.Registry.generateMouseEvent(box.x + box.width // 2, box.y + box.height // 2, "b1c")
        time.sleep(0.15)

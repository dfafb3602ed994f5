name: deep
run: python3 start.py
